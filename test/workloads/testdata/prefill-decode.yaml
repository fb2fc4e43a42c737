apiVersion: mlplat/v1
name: shop
llms:
  chat:
    model: stand-in
    accelerators: 1
    env: {REVISION: first}
    prefill: {instances: 1}
    decode: {instances: 1}
    # The default policy would send one prompt to the same instance every time.
    router: {args: [--policy, round_robin]}
