apiVersion: mlplat/v1
name: shop
secrets:
  llm: {token: {generate: true}}
llms:
  chat:
    model: stand-in
    accelerators: 1
    apiKey: {secret: llm, key: token}
    env: {REVISION: first}
    prefill: {instances: 1}
    decode: {instances: 1}
