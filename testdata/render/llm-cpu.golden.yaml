components:
- api:
    model: qwen
  endpoint: qwen.default.svc:8000
  kind: llm
  name: qwen
  startup: 42m0s
namespace: default
pins:
  llms.qwen.model: '{"engine":"llama.cpp","model":"Qwen/Qwen3-0.6B-GGUF:Q8_0","roles":{"engine":{"resource":"nvidia.com/gpu"}}}'
release: tiny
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
    app.kubernetes.io/part-of: tiny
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
    app.kubernetes.io/part-of: tiny
  type: ClusterIP
--- # step qwen
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: tiny
  name: qwen
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: tiny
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
        app.kubernetes.io/part-of: tiny
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --hf-repo
        - Qwen/Qwen3-0.6B-GGUF:Q8_0
        - --alias
        - qwen
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --metrics
        - --ctx-size
        - "4096"
        command:
        - /app/llama-server
        env:
        - name: LLAMA_CACHE
          value: /cache/llama.cpp
        - name: HF_HOME
          value: /cache/huggingface
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: ghcr.io/ggml-org/llama.cpp:server-b11960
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
          requests:
            cpu: "2"
            memory: 2Gi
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
      volumes:
      - emptyDir: {}
        name: mount-c681ccdc
      - emptyDir:
          medium: Memory
          sizeLimit: 2Gi
        name: mount-6093d1c0
