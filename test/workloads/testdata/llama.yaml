apiVersion: mlplat/v1
name: shop
llms:
  smol:
    engine: llama.cpp
    model: smol
    weights: {claim: weights, path: model.gguf}
    args: [--ctx-size, 512, --threads, 1]
    nodePort: 31000
