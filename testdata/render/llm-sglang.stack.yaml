apiVersion: mlplat/v1
name: shop
llms:
  kimi:
    engine: sglang
    model: moonshotai/Kimi-K2-Instruct
    weights: {claim: ml-models, path: kimi-k2, cache: {claim: ml-models}}
    nodePort: 31015
    accelerators: 8
    args: [--page-size, 64]
    rdma: {resource: rdma/hca, networks: roce}
    volcano: {queue: serving}
    router: {discovery: static, replicas: 2, args: [--policy, round_robin]}
    prefill: {instances: 1}
    decode: {instances: 1, pods: 2, args: [--attn-dp-size, 8], drain: {seconds: 5}}
