components:
- api:
    model: Qwen/Qwen3-32B
    router: router
  endpoint: qwen.default.svc:8000
  kind: llm
  name: qwen
  startup: 42m0s
namespace: default
pins:
  llms.qwen.model: '{"engine":"vllm","model":"Qwen/Qwen3-32B","roles":{"decode":{"resource":"nvidia.com/gpu"},"prefill":{"resource":"nvidia.com/gpu"}}}'
release: assistant
steps:
- component: qwen
  name: qwen
- after:
  - step: qwen
  component: qwen
  name: qwen/prefill-0
- after:
  - step: qwen
  - onRestart: true
    step: qwen/prefill-0
  component: qwen
  name: qwen/prefill-1
- after:
  - step: qwen
  component: qwen
  name: qwen/decode-0
- component: qwen
  name: qwen/router
--- # step qwen
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: assistant
  name: qwen
  namespace: default
spec:
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/part-of: assistant
  type: ClusterIP
--- # step qwen
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: assistant
  name: qwen-prefill
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: assistant
--- # step qwen/prefill-0
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: assistant
  name: qwen-prefill-0
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: assistant
      mlplat.io/llm-instance: "0"
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: prefill
        app.kubernetes.io/instance: qwen
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qwen
        app.kubernetes.io/part-of: assistant
        mlplat.io/llm-instance: "0"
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
        - --kv-transfer-config
        - '{"kv_connector":"NixlConnector","kv_role":"kv_producer"}'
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
        - name: VLLM_NIXL_SIDE_CHANNEL_HOST
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: VLLM_NIXL_SIDE_CHANNEL_PORT
          value: "5600"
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
--- # step qwen/prefill-1
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: assistant
  name: qwen-prefill-1
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: assistant
      mlplat.io/llm-instance: "1"
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: prefill
        app.kubernetes.io/instance: qwen
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qwen
        app.kubernetes.io/part-of: assistant
        mlplat.io/llm-instance: "1"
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
        - --kv-transfer-config
        - '{"kv_connector":"NixlConnector","kv_role":"kv_producer"}'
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
        - name: VLLM_NIXL_SIDE_CHANNEL_HOST
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: VLLM_NIXL_SIDE_CHANNEL_PORT
          value: "5600"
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
--- # step qwen/decode-0
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: decode
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: assistant
  name: qwen-decode-0
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: assistant
      mlplat.io/llm-instance: "0"
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: decode
        app.kubernetes.io/instance: qwen
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qwen
        app.kubernetes.io/part-of: assistant
        mlplat.io/llm-instance: "0"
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
        - "4"
        - --shutdown-timeout
        - "120"
        - --kv-transfer-config
        - '{"kv_connector":"NixlConnector","kv_role":"kv_consumer","kv_load_failure_policy":"recompute"}'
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
        - name: VLLM_NIXL_SIDE_CHANNEL_HOST
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: VLLM_NIXL_SIDE_CHANNEL_PORT
          value: "5600"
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
            nvidia.com/gpu: "4"
          requests:
            nvidia.com/gpu: "4"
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
--- # step qwen/router
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: assistant
  name: qwen-router
  namespace: default
--- # step qwen/router
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: assistant
  name: qwen-router
  namespace: default
rules:
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
  - list
  - watch
--- # step qwen/router
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: assistant
  name: qwen-router
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: qwen-router
subjects:
- kind: ServiceAccount
  name: qwen-router
  namespace: default
--- # step qwen/router
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: assistant
  name: qwen-router
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: router
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: assistant
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: router
        app.kubernetes.io/instance: qwen
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qwen
        app.kubernetes.io/part-of: assistant
    spec:
      containers:
      - args:
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --vllm-pd-disaggregation
        - --prefill-selector
        - app.kubernetes.io/component=prefill
        - app.kubernetes.io/instance=qwen
        - app.kubernetes.io/part-of=assistant
        - --decode-selector
        - app.kubernetes.io/component=decode
        - app.kubernetes.io/instance=qwen
        - app.kubernetes.io/part-of=assistant
        - --service-discovery
        - --service-discovery-namespace
        - default
        - --service-discovery-port
        - "8000"
        - --health-check-interval-secs
        - "5"
        - --cb-failure-threshold
        - "3"
        - --cb-timeout-duration-secs
        - "10"
        - --worker-startup-timeout-secs
        - "1800"
        - --worker-startup-check-interval
        - "2"
        - --prometheus-host
        - 0.0.0.0
        - --prometheus-port
        - "29000"
        command:
        - vllm-router
        env:
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: vllm/vllm-router:v0.1.17
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "15"
        livenessProbe:
          httpGet:
            path: /liveness
            port: http
          periodSeconds: 10
          timeoutSeconds: 5
        name: router
        ports:
        - containerPort: 8000
          name: http
          protocol: TCP
        - containerPort: 29000
          name: metrics
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /liveness
            port: http
          initialDelaySeconds: 5
          periodSeconds: 5
          timeoutSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
        startupProbe:
          failureThreshold: 360
          httpGet:
            path: /liveness
            port: http
          periodSeconds: 5
          timeoutSeconds: 5
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: qwen-router
      terminationGracePeriodSeconds: 145
