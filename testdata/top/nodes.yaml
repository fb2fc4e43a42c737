items:
- context: east
  name: gpu-1
  ready: true
  accelerators: {nvidia.com/gpu: {allocatable: 8, held: 3, free: 5}}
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
  cpu: {allocatable: 64000, held: 64000, free: 0}
  memory: {allocatable: 549755813888, held: 0, free: 549755813888}
  pods: {allocatable: 110, held: 1, free: 109}
- context: west
  name: cpu-1
  ready: true
  cordoned: true
  cpu: {allocatable: 32000, usage: 250}
  memory: {allocatable: 137438953472, usage: 1073741824}
  pods: {allocatable: 110}
