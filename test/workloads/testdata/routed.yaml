apiVersion: mlplat/v1
name: shop
llms:
  chat:
    model: stand-in
    accelerators: 1
    pods: 2
    instances: 2
    router: {args: [--policy, round_robin]}
