items:
- context: 上海
  namespace: "007"
  cpu: {usage: 0}
  memory: {usage: 0}
  quota: []
- context: east
  namespace: research
  pods: 12
  cpu: {request: 96000, limit: 128000, usage: 41250}
  memory: {request: 824633720832, limit: 824633720832, usage: 536870912000}
  accelerators: {nvidia.com/gpu: 24, rdma/hca: 3}
  products: [{resource: nvidia.com/gpu, product: A100-80GB, count: 8}, {resource: nvidia.com/gpu, product: H100, count: 16}]
  acceleratorUse: {busy: 0.62, measuredCards: 24, memoryUsed: 1099511627776, memoryTotal: 2061584302080}
  pending: {pods: 2, cpu: 16000, memory: 137438953472, accelerators: {nvidia.com/gpu: 16}}
  quota:
  - {quota: team, resource: requests.nvidia.com/gpu, used: 40, hard: 48}
  - {quota: team, resource: limits.cpu, used: 144000, hard: 400000}
- context: east
  namespace: shop
  pods: 3
  cpu: {request: 1350, limit: 4000, limitPartial: true, usageAtLeast: 685}
  memory: {request: 1000000000, limitPartial: true}
  accelerators: {nvidia.com/mig-1g.12gb: 2}
  products: [{resource: nvidia.com/mig-1g.12gb, product: H100, partition: 1g.12gb, count: 2}]
  acceleratorUse: {partial: true}
  quota: null
total:
  pods: 15
  cpu: {request: 97350, limit: 132000, limitPartial: true, usageAtLeast: 41935}
  memory: {request: 825633720832, limit: 824633720832, limitPartial: true, usageAtLeast: 536870912000}
  accelerators: {nvidia.com/gpu: 24, nvidia.com/mig-1g.12gb: 2, rdma/hca: 3}
  products:
  - {resource: nvidia.com/gpu, product: A100-80GB, count: 8}
  - {resource: nvidia.com/gpu, product: H100, count: 16}
  - {resource: nvidia.com/mig-1g.12gb, product: H100, partition: 1g.12gb, count: 2}
  acceleratorUse: {busy: 0.62, measuredCards: 24, memoryUsed: 1099511627776, memoryTotal: 2061584302080, partial: true}
  pending: {pods: 2, cpu: 16000, memory: 137438953472, accelerators: {nvidia.com/gpu: 16}}
  quota: []
