components:
- api:
    model: Qwen/Qwen3-32B
  endpoint: qwen.default.svc:8000
  kind: llm
  name: qwen
  startup: 1h24m0s
namespace: default
pins:
  llms.qwen.model: '{"engine":"vllm","model":"Qwen/Qwen3-32B","roles":{"engine":{"resource":"nvidia.com/gpu"}}}'
release: chat
steps:
- component: qwen
  name: qwen
--- # step qwen
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: chat
  name: qwen
  namespace: default
spec:
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/part-of: chat
  type: ClusterIP
--- # step qwen
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: chat
  name: qwen
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: chat
--- # step qwen
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: chat
  name: qwen
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: chat
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: engine
        app.kubernetes.io/instance: qwen
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qwen
        app.kubernetes.io/part-of: chat
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - Qwen/Qwen3-32B
        - --served-model-name
        - Qwen/Qwen3-32B
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --tensor-parallel-size
        - "2"
        - --shutdown-timeout
        - "120"
        - --max-model-len
        - "32768"
        command:
        - vllm
        - serve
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
          value: "1800"
        - name: HF_HOME
          value: /cache/huggingface
        image: vllm/vllm-openai:v0.33.0
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "15"
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /health
            port: http
          periodSeconds: 10
          timeoutSeconds: 10
        name: engine
        ports:
        - containerPort: 8000
          name: http
          protocol: TCP
        readinessProbe:
          failureThreshold: 2
          httpGet:
            path: /health
            port: http
          periodSeconds: 5
          timeoutSeconds: 10
        resources:
          limits:
            nvidia.com/gpu: "2"
          requests:
            nvidia.com/gpu: "2"
        securityContext:
          allowPrivilegeEscalation: false
        startupProbe:
          failureThreshold: 360
          httpGet:
            path: /health
            port: http
          periodSeconds: 5
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /cache
          name: mount-c681ccdc
        - mountPath: /dev/shm
          name: mount-6093d1c0
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 145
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
