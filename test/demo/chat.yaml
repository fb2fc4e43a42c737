# The demo's mistake: this model needs more than one card.
apiVersion: mlplat/v1
name: chat
llms:
  chat:
    model: Qwen/Qwen2.5-72B
    accelerators: 1
