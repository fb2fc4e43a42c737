components:
- endpoint: qdrant.default.svc:6333
  kind: app
  name: qdrant
  startup: 16m0s
- endpoint: web.default.svc:8080
  kind: app
  name: web
  startup: 12m0s
- api:
    model: Qwen/Qwen3-8B
  endpoint: chat.default.svc:8000
  kind: llm
  name: chat
  startup: 42m0s
- api:
    model: Qwen/Qwen3-Embedding-0.6B
  endpoint: embed.default.svc:8000
  kind: llm
  name: embed
  startup: 42m0s
namespace: default
pins:
  llms.chat.model: '{"engine":"vllm","model":"Qwen/Qwen3-8B","roles":{"engine":{"resource":"nvidia.com/gpu"}}}'
  llms.embed.model: '{"engine":"vllm","model":"Qwen/Qwen3-Embedding-0.6B","roles":{"engine":{"resource":"nvidia.com/gpu"}}}'
release: rag
secrets:
- keys:
  - name: qdrant
    origin:
      file: ../../examples/rag/mlplat.yaml
      line: 7
      path: secrets.rag.qdrant
  - name: session
    origin:
      file: ../../examples/rag/mlplat.yaml
      line: 7
      path: secrets.rag.session
  name: rag
  origin:
    file: ../../examples/rag/mlplat.yaml
    line: 7
    path: secrets.rag
steps:
- after:
  - step: (secrets)
  component: qdrant
  name: qdrant
- after:
  - step: chat
  - step: embed
  - step: qdrant
  - step: (secrets)
  component: web
  name: web
- after:
  - step: (secrets)
  component: chat
  name: chat
- after:
  - step: (secrets)
  component: embed
  name: embed
- component: ""
  name: (secrets)
--- # step qdrant
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: qdrant
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qdrant
    app.kubernetes.io/part-of: rag
  name: qdrant
  namespace: default
spec:
  ports:
  - name: http
    port: 6333
    protocol: TCP
    targetPort: http
  - name: grpc
    port: 6334
    protocol: TCP
    targetPort: grpc
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: qdrant
    app.kubernetes.io/part-of: rag
  type: ClusterIP
--- # step qdrant
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: qdrant
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qdrant
    app.kubernetes.io/part-of: rag
  name: qdrant-headless
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: http
    port: 6333
    protocol: TCP
    targetPort: http
  - name: grpc
    port: 6334
    protocol: TCP
    targetPort: grpc
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: qdrant
    app.kubernetes.io/part-of: rag
  type: ClusterIP
--- # step qdrant
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: qdrant
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qdrant
    app.kubernetes.io/part-of: rag
  name: qdrant
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: qdrant
      app.kubernetes.io/part-of: rag
--- # step qdrant
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: qdrant
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qdrant
    app.kubernetes.io/part-of: rag
  name: qdrant
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: qdrant
      app.kubernetes.io/part-of: rag
  serviceName: qdrant-headless
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: qdrant
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qdrant
        app.kubernetes.io/part-of: rag
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: app
                  app.kubernetes.io/instance: qdrant
                  app.kubernetes.io/part-of: rag
              topologyKey: kubernetes.io/hostname
            weight: 100
      automountServiceAccountToken: false
      containers:
      - args:
        - |
          [ "$HOSTNAME" = qdrant-0 ] || join="--bootstrap http://qdrant-0.qdrant-headless:6335"
          exec ./entrypoint.sh $join --uri "http://$HOSTNAME.qdrant-headless:6335"
        command:
        - bash
        - -c
        env:
        - name: QDRANT__CLUSTER__ENABLED
          value: "true"
        - name: QDRANT__SERVICE__API_KEY
          valueFrom:
            secretKeyRef:
              key: qdrant
              name: rag
        - name: QDRANT__STORAGE__COLLECTION__REPLICATION_FACTOR
          value: "2"
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: qdrant/qdrant:v1.15.5
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        name: qdrant
        ports:
        - containerPort: 6333
          name: http
          protocol: TCP
        - containerPort: 6334
          name: grpc
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /readyz
            port: http
          periodSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
        volumeMounts:
        - mountPath: /qdrant/storage
          name: data
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
  volumeClaimTemplates:
  - metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: qdrant
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qdrant
        app.kubernetes.io/part-of: rag
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 50Gi
--- # step web
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: rag
  name: web
  namespace: default
spec:
  ports:
  - name: http
    port: 8080
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/part-of: rag
  type: ClusterIP
--- # step web
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  annotations:
    cert-manager.io/cluster-issuer: letsencrypt
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: rag
  name: web
  namespace: default
spec:
  rules:
  - host: chat.example.com
    http:
      paths:
      - backend:
          service:
            name: web
            port:
              name: http
        path: /
        pathType: Prefix
  tls:
  - hosts:
    - chat.example.com
    secretName: chat-tls
--- # step web
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: rag
  name: web-headless
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: http
    port: 8080
    protocol: TCP
    targetPort: http
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/part-of: rag
  type: ClusterIP
--- # step web
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: rag
  name: web
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: web
      app.kubernetes.io/part-of: rag
  serviceName: web-headless
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: web
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: web
        app.kubernetes.io/part-of: rag
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: app
                  app.kubernetes.io/instance: web
                  app.kubernetes.io/part-of: rag
              topologyKey: kubernetes.io/hostname
            weight: 100
      automountServiceAccountToken: false
      containers:
      - env:
        - name: CHAT_ENDPOINT
          value: chat.default.svc:8000
        - name: EMBED_ENDPOINT
          value: embed.default.svc:8000
        - name: QDRANT_ENDPOINT
          value: qdrant.default.svc:6333
        - name: ENABLE_OLLAMA_API
          value: "false"
        - name: OPENAI_API_KEY
          value: unused
        - name: QDRANT_API_KEY
          valueFrom:
            secretKeyRef:
              key: qdrant
              name: rag
        - name: RAG_EMBEDDING_ENGINE
          value: openai
        - name: RAG_EMBEDDING_MODEL
          value: Qwen/Qwen3-Embedding-0.6B
        - name: VECTOR_DB
          value: qdrant
        - name: WEBUI_SECRET_KEY
          valueFrom:
            secretKeyRef:
              key: session
              name: rag
        - name: OPENAI_API_BASE_URL
          value: http://$(CHAT_ENDPOINT)/v1
        - name: QDRANT_URI
          value: http://$(QDRANT_ENDPOINT)
        - name: RAG_OPENAI_API_BASE_URL
          value: http://$(EMBED_ENDPOINT)/v1
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: ghcr.io/open-webui/open-webui:v0.6.34
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        name: web
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: http
        securityContext:
          allowPrivilegeEscalation: false
        volumeMounts:
        - mountPath: /app/backend/data
          name: data
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
  volumeClaimTemplates:
  - metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: web
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: web
        app.kubernetes.io/part-of: rag
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 10Gi
--- # step chat
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: chat
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: chat
    app.kubernetes.io/part-of: rag
  name: chat
  namespace: default
spec:
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: chat
    app.kubernetes.io/part-of: rag
  type: ClusterIP
--- # step chat
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: chat
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: chat
    app.kubernetes.io/part-of: rag
  name: chat
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: chat
      app.kubernetes.io/part-of: rag
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: engine
        app.kubernetes.io/instance: chat
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: chat
        app.kubernetes.io/part-of: rag
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - Qwen/Qwen3-8B
        - --served-model-name
        - Qwen/Qwen3-8B
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --tensor-parallel-size
        - "1"
        - --shutdown-timeout
        - "120"
        - --max-model-len
        - "16384"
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
            nvidia.com/gpu: "1"
          requests:
            nvidia.com/gpu: "1"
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
          sizeLimit: 2Gi
        name: mount-6093d1c0
--- # step embed
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: embed
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: embed
    app.kubernetes.io/part-of: rag
  name: embed
  namespace: default
spec:
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: embed
    app.kubernetes.io/part-of: rag
  type: ClusterIP
--- # step embed
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: embed
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: embed
    app.kubernetes.io/part-of: rag
  name: embed
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: embed
      app.kubernetes.io/part-of: rag
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: engine
        app.kubernetes.io/instance: embed
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: embed
        app.kubernetes.io/part-of: rag
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - Qwen/Qwen3-Embedding-0.6B
        - --served-model-name
        - Qwen/Qwen3-Embedding-0.6B
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --tensor-parallel-size
        - "1"
        - --shutdown-timeout
        - "120"
        - --runner
        - pooling
        - --max-model-len
        - "8192"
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
            nvidia.com/gpu: "1"
          requests:
            nvidia.com/gpu: "1"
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
          sizeLimit: 2Gi
        name: mount-6093d1c0
