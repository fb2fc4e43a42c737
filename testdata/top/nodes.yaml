items:
- context: east
  name: gpu-1
  ready: true
  accelerators: {nvidia.com/gpu: {allocatable: 8, held: 3, free: 5}, rdma/hca: {allocatable: 1000, held: 1, free: 999}}
  products: [{resource: nvidia.com/gpu, product: H100, memory: 85520809984, cards: 8, allocatable: 8, held: 3, free: 5}]
  acceleratorUse: {busy: 0.31, measuredCards: 8, memoryUsed: 214748364800, memoryTotal: 684166479872}
  cpu: {allocatable: 96000, held: 24500, free: 71500, usage: 12000}
  memory: {allocatable: 1099511627776, held: 274877906944, free: 824633720832, usage: 137438953472}
  pods: {allocatable: 110, held: 4, free: 106}
  acceleratorHolders: [research, shop]
  labels: {pool: h100}
- context: east
  name: gpu-2
  ready: true
  taints: ["dedicated=ml:NoSchedule"]
  accelerators: {amd.com/gpu: {allocatable: 4, held: 4, free: 0}}
  products: [{resource: amd.com/gpu, cards: 4, allocatable: 4, held: 4, free: 0}]
  acceleratorUse: {partial: true}
  cpu: {allocatable: 64000, held: 64000, free: 0}
  memory: {allocatable: 549755813888, held: 0, free: 549755813888}
  pods: {allocatable: 110, held: 1, free: 109}
- context: east
  name: t4-1
  ready: true
  accelerators: {nvidia.com/gpu: {allocatable: 16, held: 2, free: 14}}
  products: [{resource: nvidia.com/gpu, product: T4, memory: 16106127360, sharing: time-slicing, cards: 1, allocatable: 16, held: 2, free: 14}]
  acceleratorUse: {busy: 0, measuredCards: 1, memoryUsed: 0, memoryTotal: 16106127360}
  cpu: {allocatable: 8000, held: 2000, free: 6000, usage: 100}
  memory: {allocatable: 34359738368, held: 0, free: 34359738368, usage: 1073741824}
  pods: {allocatable: 110, held: 2, free: 108}
- context: west
  name: cpu-1
  ready: true
  cordoned: true
  cpu: {allocatable: 32000, usage: 250}
  memory: {allocatable: 137438953472, usage: 1073741824}
  pods: {allocatable: 110}
