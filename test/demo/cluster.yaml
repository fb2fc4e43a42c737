# What is in the cluster before the demo deploys: team-a's weights and quota, and a neighbour
# that holds node port 30080 and some of the accelerators, of which it leaves four idle.
apiVersion: v1
kind: Namespace
metadata: {name: team-a}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: ml-models, namespace: team-a}
spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 100Gi}}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: share, namespace: team-a}
spec: {hard: {requests.nvidia.com/gpu: 24, pods: 100}}
---
apiVersion: v1
kind: Namespace
metadata: {name: team-b}
---
apiVersion: v1
kind: Service
metadata: {name: dashboard, namespace: team-b}
spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: trainer, namespace: team-b}
spec:
  replicas: 2
  selector: {matchLabels: {app: trainer}}
  template:
    metadata: {labels: {app: trainer}}
    spec:
      containers:
      - name: trainer
        image: registry.example/trainer:7
        resources: {limits: {cpu: 48, memory: 512Gi, nvidia.com/gpu: 8}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: embedder, namespace: team-b}
spec:
  selector: {matchLabels: {app: embedder}}
  template:
    metadata: {labels: {app: embedder}, annotations: {sandbox.mlplat.io/busy: "0"}}
    spec:
      containers:
      - name: embedder
        image: registry.example/embedder:3
        resources: {limits: {cpu: 24, memory: 128Gi, huawei.com/Ascend910: 4}}
