components:
- api:
    model: deepseek-ai/DeepSeek-R1
  endpoint: deepseek.default.svc:8000
  kind: llm
  name: deepseek
  startup: 2h24m0s
namespace: default
pins:
  llms.deepseek.model: '{"engine":"vllm","model":"deepseek-ai/DeepSeek-R1","roles":{"engine":{"resource":"nvidia.com/gpu"}}}'
release: reasoning
steps:
- component: deepseek
  name: deepseek
- after:
  - step: deepseek
  component: deepseek
  name: deepseek/engine-0
--- # step deepseek
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: deepseek
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: deepseek
    app.kubernetes.io/part-of: reasoning
  name: deepseek
  namespace: default
spec:
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: deepseek
    app.kubernetes.io/part-of: reasoning
    apps.kubernetes.io/pod-index: "0"
  type: ClusterIP
--- # step deepseek
apiVersion: v1
data:
  supervisor.py: (supervisor.py)
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: supervisor
    app.kubernetes.io/instance: deepseek
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: deepseek
    app.kubernetes.io/part-of: reasoning
  name: deepseek-supervisor
  namespace: default
--- # step deepseek/engine-0
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: deepseek
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: deepseek
    app.kubernetes.io/part-of: reasoning
  name: deepseek-0
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: deepseek
    app.kubernetes.io/part-of: reasoning
    mlplat.io/llm-instance: "0"
  type: ClusterIP
--- # step deepseek/engine-0
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: deepseek
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: deepseek
    app.kubernetes.io/part-of: reasoning
  name: deepseek-0
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: deepseek
      app.kubernetes.io/part-of: reasoning
      mlplat.io/llm-instance: "0"
  serviceName: deepseek-0
  template:
    metadata:
      labels:
        app.kubernetes.io/component: engine
        app.kubernetes.io/instance: deepseek
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: deepseek
        app.kubernetes.io/part-of: reasoning
        mlplat.io/llm-instance: "0"
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - vllm
        - serve
        - deepseek-ai/DeepSeek-R1
        - --served-model-name
        - deepseek-ai/DeepSeek-R1
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --tensor-parallel-size
        - "8"
        - --pipeline-parallel-size
        - "2"
        - --shutdown-timeout
        - "120"
        - --distributed-executor-backend
        - mp
        - --nnodes
        - "2"
        - --node-rank
        - $(MLPLAT_RANK)
        - --master-addr
        - $(MLPLAT_LEADER)
        - --master-port
        - "29501"
        - --distributed-timeout-seconds
        - "7200"
        - --enable-expert-parallel
        command:
        - python3
        - /mlplat/supervisor.py
        env:
        - name: USER
          value: vllm
        - name: HOME
          value: /cache
        - name: MODELSCOPE_CACHE
          value: /cache/modelscope
        - name: VLLM_CACHE_ROOT
          value: /cache/vllm
        - name: VLLM_ENGINE_READY_TIMEOUT_S
          value: "7200"
        - name: VLLM_HOST_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: MLPLAT_WORKER_ARGS
          value: --headless
        - name: HF_HOME
          value: /cache/huggingface
        - name: MLPLAT_POD_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.name
        - name: MLPLAT_POD_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: MLPLAT_REVISION
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.labels['controller-revision-hash']
        - name: MLPLAT_PODS
          value: "2"
        - name: MLPLAT_HOSTS
          value: deepseek-0-0.deepseek-0.default.svc,deepseek-0-1.deepseek-0.default.svc
        - name: MLPLAT_SUPERVISOR_PORT
          value: "29400"
        - name: MLPLAT_ENGINE_PORT
          value: "8000"
        - name: MLPLAT_HEALTH_PATH
          value: /health
        - name: MLPLAT_DRAIN_DELAY
          value: "25"
        - name: MLPLAT_DRAIN_TIMEOUT
          value: "120"
        image: vllm/vllm-openai:v0.33.0
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /alive
            port: supervisor
          periodSeconds: 10
          timeoutSeconds: 10
        name: engine
        ports:
        - containerPort: 8000
          name: http
          protocol: TCP
        - containerPort: 29400
          name: supervisor
          protocol: TCP
        readinessProbe:
          failureThreshold: 2
          httpGet:
            path: /ready
            port: supervisor
          periodSeconds: 5
          timeoutSeconds: 10
        resources:
          limits:
            nvidia.com/gpu: "8"
          requests:
            nvidia.com/gpu: "8"
        securityContext:
          allowPrivilegeEscalation: false
        startupProbe:
          failureThreshold: 1440
          httpGet:
            path: /alive
            port: supervisor
          periodSeconds: 5
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /cache
          name: mount-c681ccdc
        - mountPath: /dev/shm
          name: mount-6093d1c0
        - mountPath: /mlplat
          name: mount-fdf39cd6
          readOnly: true
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 155
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      volumes:
      - emptyDir: {}
        name: mount-c681ccdc
      - emptyDir:
          medium: Memory
          sizeLimit: 16Gi
        name: mount-6093d1c0
      - configMap:
          name: deepseek-supervisor
        name: mount-fdf39cd6
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 100%
    type: RollingUpdate
