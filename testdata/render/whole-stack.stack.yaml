# Files, ports, Services, routes, budgets, mirrors, claims and storage, on every kind that takes them.
apiVersion: mlplat/v1
name: whole

imageMirrors: {docker.io: registry.example/hub, ghcr.io: registry.example/github}

defaults:
  disruptionBudget: {maxUnavailable: 50%}

claims:
  cache: {size: 200Gi, class: nfs, accessMode: ReadWriteMany, labels: {backup: never}}

models:
  triton:
    image: nvcr.io/nvidia/tritonserver:25.01-py3
    claim: none
    sharedMemory: 1Gi
    port: 8000
    ports: {grpc: 8001, prometheus-metrics: 8002}
    service: {type: LoadBalancer, name: triton, port: 80, annotations: {lb.example/internal: "true"}}
    ingress: {gateway: edge/public, host: triton.example.com, path: /v2}

apps:
  store:
    image: qdrant/qdrant:v1.15.0
    replicas: 3
    port: 6333
    ports:
      gossip: {port: 7946, protocol: UDP}
      web: {port: 80, targetPort: 6333}
    storage: {size: 50Gi, mountPath: /qdrant/storage}
    files:
      /start.sh: "#!/bin/sh\nexec ./qdrant\n"
    needs: [triton]
    podTemplate:
      spec:
        initContainers: [{name: prepare, image: "busybox:1"}]
        volumes: [{name: plugins, image: {reference: "ghcr.io/example/plugins:1"}}]

kafka:
  events:
    brokers: 1
    quorum: 1
    ports: {jmx: 9999}
    ui: {ingress: {host: kafka.example.com, class: nginx, tls: {secret: kafka-tls}}}

llms:
  chat:
    model: Qwen/Qwen3-8B
    weights: {cache: {claim: cache}}
    router: {discovery: static}
    ports: {metrics: 29000}
    service: {port: 80}
    ingress: {host: chat.example.com}
