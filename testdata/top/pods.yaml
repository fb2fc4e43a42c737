items:
- context: east
  namespace: research
  name: qwen-prefill-0-7d9f8b6c5d-abcde
  node: gpu-1
  phase: Running
  cpu: {request: 8000, limit: 16000, usage: 12000, usageOfLimit: 0.75, requestOfNode: 0.0833, limitOfNode: 0.1667}
  memory: {request: 68719476736, limit: 68719476736, usage: 17179869184, usageOfLimit: 0.25, requestOfNode: 0.0625, limitOfNode: 0.0625}
  accelerators: {nvidia.com/gpu: 8}
  products: [{resource: nvidia.com/gpu, product: H100, count: 8}]
  acceleratorUse: {busy: 0.9, measuredCards: 8, memoryUsed: 644245094400, memoryTotal: 684166479872}
  labels: {app: qwen, role: prefill}
- context: east
  namespace: research
  name: train
  phase: Pending
  cpu: {request: 8000, limitPartial: true}
  memory: {limitPartial: true}
  accelerators: {nvidia.com/gpu: 8}
- context: east
  namespace: shop
  name: web-0
  node: cpu-1
  phase: Pending
  cpu: {request: 100, limit: 500, limitPartial: true, requestOfNode: 0.003}
  memory: {request: 134217728, limit: 125829120, limitPartial: true, requestOfNode: 0.001}
