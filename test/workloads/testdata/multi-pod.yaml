apiVersion: mlplat/v1
name: shop
llms:
  chat:
    model: stand-in
    pods: 3
    accelerators: 1
    env: {REVISION: first}
