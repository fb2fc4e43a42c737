components:
- api:
    healthOnly:
      decode: /health_generate
      prefill: /health_generate
    model: moonshotai/Kimi-K2-Instruct
    router: router
  endpoint: kimi.default.svc:8000
  kind: llm
  name: kimi
  startup: 54m0s
namespace: default
pins:
  llms.kimi.model: '{"engine":"sglang","model":"moonshotai/Kimi-K2-Instruct","onVolume":true,"roles":{"decode":{"resource":"nvidia.com/gpu"},"prefill":{"resource":"nvidia.com/gpu"}}}'
ports:
- component: kimi
  key: llms.kimi.nodePort
  number: 31015
  requested: 31015
  service: kimi
release: shop
steps:
- component: kimi
  name: kimi
- after:
  - step: kimi
  component: kimi
  name: kimi/prefill-0
- after:
  - step: kimi
  component: kimi
  name: kimi/decode-0
- after:
  - step: kimi/prefill-0
  - step: kimi/decode-0
  component: kimi
  name: kimi/router
--- # step kimi
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: kimi
    app.kubernetes.io/part-of: shop
  name: kimi
  namespace: default
spec:
  ports:
  - name: http
    nodePort: 31015
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/part-of: shop
  type: NodePort
--- # step kimi
apiVersion: v1
data:
  supervisor.py: (supervisor.py)
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: supervisor
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: kimi
    app.kubernetes.io/part-of: shop
  name: kimi-supervisor
  namespace: default
--- # step kimi/prefill-0
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: kimi
    app.kubernetes.io/part-of: shop
  name: kimi-prefill-0
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/part-of: shop
    mlplat.io/llm-instance: "0"
  type: ClusterIP
--- # step kimi/prefill-0
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    scheduling.volcano.sh/group-min-member: "1"
  labels:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: kimi
    app.kubernetes.io/part-of: shop
  name: kimi-prefill-0
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: kimi
      app.kubernetes.io/part-of: shop
      mlplat.io/llm-instance: "0"
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: roce
        scheduling.volcano.sh/queue-name: serving
        sglang.ai/bootstrap-port: "8998"
      labels:
        app.kubernetes.io/component: prefill
        app.kubernetes.io/instance: kimi
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: kimi
        app.kubernetes.io/part-of: shop
        mlplat.io/llm-instance: "0"
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --model-path
        - /models/kimi-k2
        - --served-model-name
        - moonshotai/Kimi-K2-Instruct
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --tensor-parallel-size
        - "8"
        - --enable-metrics
        - --disaggregation-mode
        - prefill
        - --disaggregation-bootstrap-port
        - "8998"
        - --page-size
        - "64"
        command:
        - python3
        - -m
        - sglang.launch_server
        env:
        - name: USER
          value: sglang
        - name: HOME
          value: /cache
        - name: MODELSCOPE_CACHE
          value: /cache/modelscope
        - name: SGLANG_CACHE_DIR
          value: /cache/sglang
        - name: SGLANG_ENABLE_HEALTH_ENDPOINT_GENERATION
          value: "false"
        - name: SGLANG_HOST_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: HF_HOME
          value: /cache/huggingface
        image: lmsysorg/sglang:v0.5.23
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
            nvidia.com/gpu: "8"
            rdma/hca: "1"
          requests:
            nvidia.com/gpu: "8"
            rdma/hca: "1"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            add:
            - IPC_LOCK
        startupProbe:
          failureThreshold: 360
          httpGet:
            path: /health
            port: http
          periodSeconds: 5
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /models
          name: mount-dcb800c8
          readOnly: true
        - mountPath: /cache
          name: mount-dcb800c8
        - mountPath: /dev/shm
          name: mount-6093d1c0
      enableServiceLinks: false
      schedulerName: volcano
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 145
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      volumes:
      - name: mount-dcb800c8
        persistentVolumeClaim:
          claimName: ml-models
      - emptyDir:
          medium: Memory
          sizeLimit: 16Gi
        name: mount-6093d1c0
--- # step kimi/decode-0
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: decode
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: kimi
    app.kubernetes.io/part-of: shop
  name: kimi-decode-0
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
    app.kubernetes.io/component: decode
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/part-of: shop
    mlplat.io/llm-instance: "0"
  type: ClusterIP
--- # step kimi/decode-0
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    scheduling.volcano.sh/group-min-member: "2"
  labels:
    app.kubernetes.io/component: decode
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: kimi
    app.kubernetes.io/part-of: shop
  name: kimi-decode-0
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
      app.kubernetes.io/instance: kimi
      app.kubernetes.io/part-of: shop
      mlplat.io/llm-instance: "0"
  serviceName: kimi-decode-0
  template:
    metadata:
      annotations:
        k8s.v1.cni.cncf.io/networks: roce
        scheduling.volcano.sh/queue-name: serving
      labels:
        app.kubernetes.io/component: decode
        app.kubernetes.io/instance: kimi
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: kimi
        app.kubernetes.io/part-of: shop
        mlplat.io/llm-instance: "0"
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - python3
        - -m
        - sglang.launch_server
        - --model-path
        - /models/kimi-k2
        - --served-model-name
        - moonshotai/Kimi-K2-Instruct
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --tensor-parallel-size
        - "16"
        - --enable-metrics
        - --nnodes
        - "2"
        - --node-rank
        - $(MLPLAT_RANK)
        - --dist-init-addr
        - $(MLPLAT_LEADER):29501
        - --dist-timeout
        - "1800"
        - --disaggregation-mode
        - decode
        - --disaggregation-bootstrap-port
        - "8998"
        - --page-size
        - "64"
        - --attn-dp-size
        - "8"
        command:
        - python3
        - /mlplat/supervisor.py
        env:
        - name: USER
          value: sglang
        - name: HOME
          value: /cache
        - name: MODELSCOPE_CACHE
          value: /cache/modelscope
        - name: SGLANG_CACHE_DIR
          value: /cache/sglang
        - name: SGLANG_ENABLE_HEALTH_ENDPOINT_GENERATION
          value: "false"
        - name: SGLANG_HOST_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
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
          value: kimi-decode-0-0.kimi-decode-0.default.svc,kimi-decode-0-1.kimi-decode-0.default.svc
        - name: MLPLAT_SUPERVISOR_PORT
          value: "29400"
        - name: MLPLAT_ENGINE_PORT
          value: "8000"
        - name: MLPLAT_HEALTH_PATH
          value: /health
        - name: MLPLAT_DRAIN_DELAY
          value: "15"
        - name: MLPLAT_DRAIN_TIMEOUT
          value: "120"
        image: lmsysorg/sglang:v0.5.23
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
            rdma/hca: "1"
          requests:
            nvidia.com/gpu: "8"
            rdma/hca: "1"
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            add:
            - IPC_LOCK
        startupProbe:
          failureThreshold: 360
          httpGet:
            path: /alive
            port: supervisor
          periodSeconds: 5
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /models
          name: mount-dcb800c8
          readOnly: true
        - mountPath: /cache
          name: mount-dcb800c8
        - mountPath: /dev/shm
          name: mount-6093d1c0
        - mountPath: /mlplat
          name: mount-fdf39cd6
          readOnly: true
      enableServiceLinks: false
      schedulerName: volcano
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 145
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      volumes:
      - name: mount-dcb800c8
        persistentVolumeClaim:
          claimName: ml-models
      - emptyDir:
          medium: Memory
          sizeLimit: 16Gi
        name: mount-6093d1c0
      - configMap:
          name: kimi-supervisor
        name: mount-fdf39cd6
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 100%
    type: RollingUpdate
--- # step kimi/router
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: kimi
    app.kubernetes.io/part-of: shop
  name: kimi-router
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: router
      app.kubernetes.io/instance: kimi
      app.kubernetes.io/part-of: shop
--- # step kimi/router
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: kimi
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: kimi
    app.kubernetes.io/part-of: shop
  name: kimi-router
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: router
      app.kubernetes.io/instance: kimi
      app.kubernetes.io/part-of: shop
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: router
        app.kubernetes.io/instance: kimi
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: kimi
        app.kubernetes.io/part-of: shop
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --pd-disaggregation
        - --prefill
        - http://kimi-prefill-0.default.svc:8000
        - "8998"
        - --decode
        - http://kimi-decode-0-0.kimi-decode-0.default.svc:8000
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
        - --shutdown-grace-period-secs
        - "120"
        - --policy
        - round_robin
        command:
        - python3
        - -m
        - sglang_router.launch_router
        env:
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: lmsysorg/sgl-model-gateway:v0.3.2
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
      terminationGracePeriodSeconds: 145
