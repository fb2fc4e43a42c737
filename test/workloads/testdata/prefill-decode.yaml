apiVersion: mlplat/v1
name: shop
llms:
  chat:
    model: stand-in
    nodePort: 31001
    accelerators: 1
    env: {REVISION: first}
    prefill: {instances: 1}
    decode: {instances: 1}
    # The default policy would send one prompt to the same instance every time.
    router: {args: [--policy, round_robin]}
