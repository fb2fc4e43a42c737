apiVersion: mlplat/v1
name: shop
llms:
  ascend:
    model: Qwen/Qwen3-32B
    acceleratorResource: huawei.com/Ascend910
    weights: {hostPath: /data/qwen3-32b}
    router: {serviceAccount: pod-reader}
    prefill: {accelerators: 4}
    decode: {accelerators: 4, parallelism: {tensor: 2}}
  routed:
    model: meta-llama/Llama-3.1-8B-Instruct
    acceleratorResource: amd.com/gpu
    weights: {token: {secret: hf}, cache: {hostPath: /var/cache/llm}}
    kueue: {queue: team-a}
    router: {serviceAccount: pod-reader}
  triton:
    engine: custom
    image: registry.example/triton:1
    command: [tritonserver]
    args: [--model-store=$(MODEL), --http-port=$(PORT)]
    weights: {claim: ml-models}
    healthPath: /v2/health/ready
    resources: {requests: {cpu: 1}}
    autoscale: {maxReplicas: 4}
