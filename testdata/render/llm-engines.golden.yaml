components:
- api:
    model: Qwen/Qwen3-32B
    router: router
  endpoint: ascend.default.svc:8000
  kind: llm
  name: ascend
  startup: 42m0s
- api:
    model: meta-llama/Llama-3.1-8B-Instruct
    router: router
  endpoint: routed.default.svc:8000
  kind: llm
  name: routed
  startup: 42m0s
- api: {}
  endpoint: triton.default.svc:8000
  kind: llm
  name: triton
  startup: 42m0s
namespace: default
pins:
  llms.ascend.model: '{"engine":"vllm","model":"Qwen/Qwen3-32B","onVolume":true,"roles":{"decode":{"resource":"huawei.com/Ascend910"},"prefill":{"resource":"huawei.com/Ascend910"}}}'
  llms.routed.model: '{"engine":"vllm","model":"meta-llama/Llama-3.1-8B-Instruct","roles":{"engine":{"resource":"amd.com/gpu"}}}'
release: shop
steps:
- component: ascend
  name: ascend
- after:
  - step: ascend
  component: ascend
  name: ascend/prefill-0
- after:
  - step: ascend
  component: ascend
  name: ascend/decode-0
- component: ascend
  name: ascend/router
- component: routed
  name: routed
- component: routed
  name: routed/router
- component: triton
  name: triton
--- # step ascend
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: ascend
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: ascend
    app.kubernetes.io/part-of: shop
  name: ascend
  namespace: default
spec:
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: ascend
    app.kubernetes.io/part-of: shop
  type: ClusterIP
--- # step ascend/prefill-0
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: ascend
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: ascend
    app.kubernetes.io/part-of: shop
  name: ascend-prefill-0
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: ascend
      app.kubernetes.io/part-of: shop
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
        app.kubernetes.io/instance: ascend
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: ascend
        app.kubernetes.io/part-of: shop
        mlplat.io/llm-instance: "0"
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - /models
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
        - '{"kv_connector":"MooncakeConnectorV1","kv_role":"kv_producer","kv_port":36000,"kv_connector_extra_config":{"prefill":{"tp_size":4,"dp_size":1},"decode":{"tp_size":2,"dp_size":2}}}'
        command:
        - bash
        - -c
        - source /usr/local/Ascend/ascend-toolkit/set_env.sh; source /usr/local/Ascend/nnal/atb/set_env.sh;
          for lib in /usr/lib/*-linux-gnu/libjemalloc.so.2 /usr/lib64/libjemalloc.so.2;
          do if [ -e "$lib" ]; then export LD_PRELOAD="$lib${LD_PRELOAD:+:$LD_PRELOAD}";
          break; fi; done; export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/lib";
          exec "$@"
        - bash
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
        - name: HCCL_IF_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: HCCL_SOCKET_IFNAME
          value: eth0
        - name: GLOO_SOCKET_IFNAME
          value: eth0
        - name: TP_SOCKET_IFNAME
          value: eth0
        - name: HF_HOME
          value: /cache/huggingface
        image: quay.io/ascend/vllm-ascend:v0.23.0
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
            huawei.com/Ascend910: "4"
          requests:
            huawei.com/Ascend910: "4"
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
        - mountPath: /models
          name: mount-dcb800c8
          readOnly: true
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
        key: huawei.com/Ascend910
        operator: Exists
      volumes:
      - hostPath:
          path: /data/qwen3-32b
        name: mount-dcb800c8
      - emptyDir: {}
        name: mount-c681ccdc
      - emptyDir:
          medium: Memory
          sizeLimit: 16Gi
        name: mount-6093d1c0
--- # step ascend/decode-0
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: decode
    app.kubernetes.io/instance: ascend
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: ascend
    app.kubernetes.io/part-of: shop
  name: ascend-decode-0
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
      app.kubernetes.io/instance: ascend
      app.kubernetes.io/part-of: shop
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
        app.kubernetes.io/instance: ascend
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: ascend
        app.kubernetes.io/part-of: shop
        mlplat.io/llm-instance: "0"
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - /models
        - --served-model-name
        - Qwen/Qwen3-32B
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --tensor-parallel-size
        - "2"
        - --data-parallel-size
        - "2"
        - --shutdown-timeout
        - "120"
        - --kv-transfer-config
        - '{"kv_connector":"MooncakeConnectorV1","kv_role":"kv_consumer","kv_port":36000,"kv_connector_extra_config":{"prefill":{"tp_size":4,"dp_size":1},"decode":{"tp_size":2,"dp_size":2}}}'
        command:
        - bash
        - -c
        - source /usr/local/Ascend/ascend-toolkit/set_env.sh; source /usr/local/Ascend/nnal/atb/set_env.sh;
          for lib in /usr/lib/*-linux-gnu/libjemalloc.so.2 /usr/lib64/libjemalloc.so.2;
          do if [ -e "$lib" ]; then export LD_PRELOAD="$lib${LD_PRELOAD:+:$LD_PRELOAD}";
          break; fi; done; export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/lib";
          exec "$@"
        - bash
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
        - name: HCCL_IF_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: HCCL_SOCKET_IFNAME
          value: eth0
        - name: GLOO_SOCKET_IFNAME
          value: eth0
        - name: TP_SOCKET_IFNAME
          value: eth0
        - name: HF_HOME
          value: /cache/huggingface
        image: quay.io/ascend/vllm-ascend:v0.23.0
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
            huawei.com/Ascend910: "4"
          requests:
            huawei.com/Ascend910: "4"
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
        - mountPath: /models
          name: mount-dcb800c8
          readOnly: true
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
        key: huawei.com/Ascend910
        operator: Exists
      volumes:
      - hostPath:
          path: /data/qwen3-32b
        name: mount-dcb800c8
      - emptyDir: {}
        name: mount-c681ccdc
      - emptyDir:
          medium: Memory
          sizeLimit: 16Gi
        name: mount-6093d1c0
--- # step ascend/router
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: ascend
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: ascend
    app.kubernetes.io/part-of: shop
  name: ascend-router
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: router
      app.kubernetes.io/instance: ascend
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
        app.kubernetes.io/instance: ascend
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: ascend
        app.kubernetes.io/part-of: shop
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
        - app.kubernetes.io/instance=ascend
        - app.kubernetes.io/part-of=shop
        - --decode-selector
        - app.kubernetes.io/component=decode
        - app.kubernetes.io/instance=ascend
        - app.kubernetes.io/part-of=shop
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
      serviceAccountName: pod-reader
      terminationGracePeriodSeconds: 145
--- # step routed
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: routed
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: routed
    app.kubernetes.io/part-of: shop
  name: routed
  namespace: default
spec:
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: routed
    app.kubernetes.io/part-of: shop
  type: ClusterIP
--- # step routed
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: routed
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: routed
    app.kubernetes.io/part-of: shop
    kueue.x-k8s.io/queue-name: team-a
  name: routed
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: routed
      app.kubernetes.io/part-of: shop
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: engine
        app.kubernetes.io/instance: routed
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: routed
        app.kubernetes.io/part-of: shop
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - meta-llama/Llama-3.1-8B-Instruct
        - --served-model-name
        - meta-llama/Llama-3.1-8B-Instruct
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --tensor-parallel-size
        - "1"
        - --shutdown-timeout
        - "120"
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
        - name: HF_TOKEN
          valueFrom:
            secretKeyRef:
              key: token
              name: hf
        - name: HF_HOME
          value: /cache/huggingface
        image: vllm/vllm:v0.33.0-rocm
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
            amd.com/gpu: "1"
          requests:
            amd.com/gpu: "1"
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
        key: amd.com/gpu
        operator: Exists
      volumes:
      - hostPath:
          path: /var/cache/llm
        name: mount-c681ccdc
      - emptyDir:
          medium: Memory
          sizeLimit: 2Gi
        name: mount-6093d1c0
--- # step routed/router
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: routed
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: routed
    app.kubernetes.io/part-of: shop
  name: routed-router
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: router
      app.kubernetes.io/instance: routed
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
        app.kubernetes.io/instance: routed
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: routed
        app.kubernetes.io/part-of: shop
    spec:
      containers:
      - args:
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --selector
        - app.kubernetes.io/component=engine
        - app.kubernetes.io/instance=routed
        - app.kubernetes.io/part-of=shop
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
      serviceAccountName: pod-reader
      terminationGracePeriodSeconds: 145
--- # step triton
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: shop
  name: triton
  namespace: default
spec:
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: triton
    app.kubernetes.io/part-of: shop
  type: ClusterIP
--- # step triton
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: shop
  name: triton
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: triton
      app.kubernetes.io/part-of: shop
--- # step triton
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: shop
  name: triton
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: triton
      app.kubernetes.io/part-of: shop
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: engine
        app.kubernetes.io/instance: triton
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: triton
        app.kubernetes.io/part-of: shop
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --model-store=$(MODEL)
        - --http-port=$(PORT)
        command:
        - tritonserver
        env:
        - name: PORT
          value: "8000"
        - name: MODEL
          value: /models
        - name: HF_HOME
          value: /cache/huggingface
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/triton:1
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "15"
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /v2/health/ready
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
            path: /v2/health/ready
            port: http
          periodSeconds: 5
          timeoutSeconds: 10
        resources:
          requests:
            cpu: "1"
        securityContext:
          allowPrivilegeEscalation: false
        startupProbe:
          failureThreshold: 360
          httpGet:
            path: /v2/health/ready
            port: http
          periodSeconds: 5
          timeoutSeconds: 5
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /models
          name: mount-dcb800c8
          readOnly: true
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
      - name: mount-dcb800c8
        persistentVolumeClaim:
          claimName: ml-models
          readOnly: true
      - emptyDir: {}
        name: mount-c681ccdc
      - emptyDir:
          medium: Memory
          sizeLimit: 2Gi
        name: mount-6093d1c0
--- # step triton
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: shop
  name: triton
  namespace: default
spec:
  maxReplicas: 4
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 80
        type: Utilization
    type: Resource
  minReplicas: 1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: triton
