apiVersion: mlplat/v1
name: shop
namespace: team-a
checks: {capacity: warning, quota: error}

defaults:
  imagePullSecrets: [registry-login]
  labels: {team: search}
  annotations: {example.com/owner: Search & Ranking}
  env: {LOG_LEVEL: info}
  podTemplate:
    spec:
      priorityClassName: serving
      containers:
        - securityContext: {runAsNonRoot: true}

models:
  ranker:
    image: registry.example/ranker:7
    version: 1.10
    claim: weights
    port: 9000
    nodePort: 30900
    accelerators: 2
    acceleratorResource: huawei.com/Ascend910
    nodeSelector: {kubernetes.io/arch: arm64}
    tolerations: [{key: npu, operator: Exists, effect: NoSchedule}]
    startupProbe: {failureThreshold: 900}
    mounts:
      - {mountPath: /cache, claim: weights, subPath: cache}
      - {mountPath: /dev/shm, emptyDir: {medium: Memory, sizeLimit: 1Gi}}

apps:
  web:
    image: registry.example/web:1.4
    imagePullPolicy: Always
    replicas: 3
    serviceAccount: web
    command: [/bin/web]
    args: [--ranker, $(RANKER_ENDPOINT)]
    env:
      A: no
      B: 0123
      PRICE: $$5 or $(A)
      URL: {expand: "http://$(RANKER_ENDPOINT)/v1"}
      POD_IP: {field: status.podIP}
      TOKEN: {secret: web-auth, key: token}
      THEME: {configMap: web, key: theme, optional: true}
    envFrom: [{secretRef: {name: web-extra}}]
    resources: {requests: {cpu: 0.5, memory: 1024Mi}, limits: {memory: 2Gi}}
    readinessProbe: {httpGet: {path: /ready}}
    livenessProbe: {periodSeconds: 30}
    drain: {seconds: 10, method: kubelet}
    needs: [ranker, worker]
    podTemplate:
      spec:
        containers:
          - {name: proxy, image: registry.example/proxy:3}

  worker:
    image: registry.example/worker:1.4
    port: 0
    strategy: {type: Recreate}
    mounts:
      - {mountPath: /etc/worker, configMap: worker, readOnly: true}
      - {mountPath: /etc/keys, secret: worker-keys}
      - {mountPath: /scratch, hostPath: /mnt/scratch}
