components:
- endpoint: iris-svc.default.svc:8080
  kind: model
  name: iris
  startup: 20m0s
- endpoint: web.default.svc:8080
  kind: app
  name: web
- endpoint: events.default.svc:9092
  kind: kafka
  name: events
  startup: 21m0s
- api:
    model: Qwen/Qwen3-32B
    router: router
  endpoint: qwen.default.svc:8000
  kind: llm
  name: qwen
  startup: 42m0s
namespace: default
pins:
  kafka.events.replication: "3"
  llms.qwen.model: '{"engine":"vllm","model":"Qwen/Qwen3-32B","roles":{"decode":{"resource":"nvidia.com/gpu"},"prefill":{"resource":"nvidia.com/gpu"}}}'
ports:
- component: web
  key: apps.web.nodePort
  number: 30080
  requested: 30080
  service: web
release: shop
steps:
- component: iris
  name: iris
- after:
  - step: events.controller
  - step: events.broker
  - step: iris
  - step: qwen
  - step: qwen/prefill-0
  - step: qwen/prefill-1
  - step: qwen/decode-0
  - step: qwen/router
  component: web
  name: web
- component: events
  name: events.controller
- after:
  - minReady: 2
    step: events.controller
  component: events
  name: events.broker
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
--- # step iris
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: iris
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: iris
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: v3
  name: iris-svc
  namespace: default
spec:
  ports:
  - name: http
    port: 8080
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: iris
    app.kubernetes.io/part-of: shop
  type: ClusterIP
--- # step iris
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: iris
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: iris
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: v3
  name: iris-inference
  namespace: default
spec:
  progressDeadlineSeconds: 1200
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: inference
      app.kubernetes.io/instance: iris
      app.kubernetes.io/part-of: shop
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: inference
        app.kubernetes.io/instance: iris
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: iris
        app.kubernetes.io/part-of: shop
        app.kubernetes.io/version: v3
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: MODEL_DIR
          value: /models
        - name: MODEL_VERSION
          value: v3
        - name: PORT
          value: "8080"
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/iris-server:2
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        livenessProbe:
          httpGet:
            path: /health
            port: http
          initialDelaySeconds: 5
          periodSeconds: 10
        name: inference
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          initialDelaySeconds: 3
          periodSeconds: 5
        resources:
          limits:
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 500m
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
        startupProbe:
          failureThreshold: 300
          httpGet:
            path: /health
            port: http
          periodSeconds: 2
        volumeMounts:
        - mountPath: /models
          name: models
          readOnly: true
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
      volumes:
      - name: models
        persistentVolumeClaim:
          claimName: ml-models
          readOnly: true
--- # step web
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: shop
  name: web
  namespace: default
spec:
  ports:
  - name: http
    nodePort: 30080
    port: 8080
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/part-of: shop
  type: NodePort
--- # step web
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: shop
  name: web
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: web
      app.kubernetes.io/part-of: shop
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: web
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: web
        app.kubernetes.io/part-of: shop
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: EVENTS_ENDPOINT
          value: events.default.svc:9092
        - name: IRIS_ENDPOINT
          value: iris-svc.default.svc:8080
        - name: QWEN_ENDPOINT
          value: qwen.default.svc:8000
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/web:1.4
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
        resources:
          limits:
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 500m
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
--- # step events.controller
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: shop
  name: events-controller
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: controller
    port: 9093
    protocol: TCP
    targetPort: controller
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: shop
  type: ClusterIP
--- # step events.controller
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: shop
  name: events-broker
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: client
    port: 9092
    protocol: TCP
    targetPort: client
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: shop
  type: ClusterIP
--- # step events.controller
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: shop
  name: events
  namespace: default
spec:
  ports:
  - name: client
    port: 9092
    protocol: TCP
    targetPort: client
  selector:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: shop
  type: ClusterIP
--- # step events.controller
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: shop
  name: events-controller
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: shop
--- # step events.controller
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: shop
  name: events-controller
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: shop
  serviceName: events-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: shop
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: controller
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: shop
              topologyKey: kubernetes.io/hostname
            weight: 100
      automountServiceAccountToken: false
      containers:
      - command:
        - bash
        - -c
        - |
          set -eu
          ordinal=${POD_NAME##*-}
          printf %s "$SERVER_PROPERTIES" >/tmp/server.properties
          printf %s 'log4j.appender.console=org.apache.log4j.ConsoleAppender
          log4j.appender.console.layout=org.apache.log4j.PatternLayout
          log4j.appender.console.layout.ConversionPattern=[%d] %p %m (%c)%n
          log4j.rootLogger=INFO, console
          ' >/tmp/log4j.properties
          printf %s 'appender.console.layout.pattern=[%d] %p %m (%c)%n
          appender.console.layout.type=PatternLayout
          appender.console.name=console
          appender.console.type=Console
          rootLogger.appenderRef.console.ref=console
          rootLogger.level=INFO
          ' >/tmp/log4j2.properties
          echo "node.id=$$((3000 + ordinal))" >>/tmp/server.properties
          [ -e /var/lib/kafka/data/log/meta.properties ] || /opt/kafka/bin/kafka-storage.sh format --cluster-id=f1bDDusxED-_Fn54RYIAqw --config /tmp/server.properties
          exec /opt/kafka/bin/kafka-server-start.sh /tmp/server.properties "$@"
        - controller
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.name
        - name: SERVER_PROPERTIES
          value: |
            controller.listener.names=CONTROLLER
            controller.quorum.voters=3000@events-controller-0.events-controller.default.svc:9093,3001@events-controller-1.events-controller.default.svc:9093,3002@events-controller-2.events-controller.default.svc:9093
            default.replication.factor=3
            inter.broker.listener.name=INTERNAL
            listener.security.protocol.map=INTERNAL:PLAINTEXT,EXTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
            listeners=CONTROLLER://:9093
            log.dirs=/var/lib/kafka/data/log
            min.insync.replicas=2
            offsets.topic.replication.factor=3
            process.roles=controller
            share.coordinator.state.topic.min.isr=2
            share.coordinator.state.topic.replication.factor=3
            transaction.state.log.min.isr=2
            transaction.state.log.replication.factor=3
        - name: KAFKA_HEAP_OPTS
          value: -Xmx1024m
        - name: LOG_DIR
          value: /tmp/logs
        - name: KAFKA_LOG4J_OPTS
          value: -Dlog4j.configuration=file:/tmp/log4j.properties -Dlog4j2.configurationFile=/tmp/log4j2.properties
        - name: KAFKA_GC_LOG_OPTS
          value: -Dgc.log=none
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: apache/kafka:4.3.1
        livenessProbe:
          failureThreshold: 6
          periodSeconds: 10
          tcpSocket:
            port: controller
          timeoutSeconds: 5
        name: controller
        ports:
        - containerPort: 9093
          name: controller
          protocol: TCP
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: controller
          timeoutSeconds: 5
        resources:
          limits:
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 500m
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        startupProbe:
          failureThreshold: 180
          periodSeconds: 5
          tcpSocket:
            port: controller
        volumeMounts:
        - mountPath: /var/lib/kafka/data
          name: data
        - mountPath: /tmp
          name: tmp
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 120
      volumes:
      - emptyDir: {}
        name: tmp
  volumeClaimTemplates:
  - metadata:
      annotations:
        mlplat.io/kafka-cluster-id: f1bDDusxED-_Fn54RYIAqw
        mlplat.io/kafka-mode: kraft
        mlplat.io/kafka-quorum: "3"
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: shop
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 10Gi
--- # step events.broker
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: shop
  name: events-broker
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: broker
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: shop
--- # step events.broker
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: shop
  name: events-broker
  namespace: default
spec:
  minReadySeconds: 10
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: broker
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: shop
  serviceName: events-broker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: broker
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: shop
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: broker
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: shop
              topologyKey: kubernetes.io/hostname
            weight: 100
      automountServiceAccountToken: false
      containers:
      - command:
        - bash
        - -c
        - |
          set -eu
          ordinal=${POD_NAME##*-}
          printf %s "$SERVER_PROPERTIES" >/tmp/server.properties
          printf %s 'log4j.appender.console=org.apache.log4j.ConsoleAppender
          log4j.appender.console.layout=org.apache.log4j.PatternLayout
          log4j.appender.console.layout.ConversionPattern=[%d] %p %m (%c)%n
          log4j.rootLogger=INFO, console
          ' >/tmp/log4j.properties
          printf %s 'appender.console.layout.pattern=[%d] %p %m (%c)%n
          appender.console.layout.type=PatternLayout
          appender.console.name=console
          appender.console.type=Console
          rootLogger.appenderRef.console.ref=console
          rootLogger.level=INFO
          ' >/tmp/log4j2.properties
          echo "advertised.listeners=INTERNAL://$POD_NAME.events-broker.default.svc:9092" >>/tmp/server.properties
          echo "node.id=$ordinal" >>/tmp/server.properties
          [ -e /var/lib/kafka/data/log/meta.properties ] || /opt/kafka/bin/kafka-storage.sh format --cluster-id=f1bDDusxED-_Fn54RYIAqw --config /tmp/server.properties
          exec /opt/kafka/bin/kafka-server-start.sh /tmp/server.properties "$@"
        - broker
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.name
        - name: SERVER_PROPERTIES
          value: |
            controller.listener.names=CONTROLLER
            controller.quorum.voters=3000@events-controller-0.events-controller.default.svc:9093,3001@events-controller-1.events-controller.default.svc:9093,3002@events-controller-2.events-controller.default.svc:9093
            default.replication.factor=3
            inter.broker.listener.name=INTERNAL
            listener.security.protocol.map=INTERNAL:PLAINTEXT,EXTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
            listeners=INTERNAL://:9092
            log.dirs=/var/lib/kafka/data/log
            min.insync.replicas=2
            offsets.topic.replication.factor=3
            process.roles=broker
            share.coordinator.state.topic.min.isr=2
            share.coordinator.state.topic.replication.factor=3
            transaction.state.log.min.isr=2
            transaction.state.log.replication.factor=3
        - name: KAFKA_HEAP_OPTS
          value: -Xmx1024m
        - name: LOG_DIR
          value: /tmp/logs
        - name: KAFKA_LOG4J_OPTS
          value: -Dlog4j.configuration=file:/tmp/log4j.properties -Dlog4j2.configurationFile=/tmp/log4j2.properties
        - name: KAFKA_GC_LOG_OPTS
          value: -Dgc.log=none
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: apache/kafka:4.3.1
        livenessProbe:
          failureThreshold: 6
          periodSeconds: 10
          tcpSocket:
            port: client
          timeoutSeconds: 5
        name: broker
        ports:
        - containerPort: 9092
          name: client
          protocol: TCP
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: client
          timeoutSeconds: 5
        resources:
          limits:
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 500m
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        startupProbe:
          failureThreshold: 180
          periodSeconds: 5
          tcpSocket:
            port: client
        volumeMounts:
        - mountPath: /var/lib/kafka/data
          name: data
        - mountPath: /tmp
          name: tmp
      enableServiceLinks: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 120
      volumes:
      - emptyDir: {}
        name: tmp
  volumeClaimTemplates:
  - metadata:
      annotations:
        mlplat.io/kafka-cluster-id: f1bDDusxED-_Fn54RYIAqw
        mlplat.io/kafka-mode: kraft
        mlplat.io/kafka-quorum: "3"
      labels:
        app.kubernetes.io/component: broker
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: shop
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 10Gi
--- # step qwen
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: shop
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
    app.kubernetes.io/part-of: shop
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
    app.kubernetes.io/part-of: shop
  name: qwen-prefill
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: shop
--- # step qwen/prefill-0
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: qwen
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: qwen
    app.kubernetes.io/part-of: shop
  name: qwen-prefill-0
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: qwen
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
        app.kubernetes.io/instance: qwen
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qwen
        app.kubernetes.io/part-of: shop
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
            cpu: "16"
            memory: 96Gi
            nvidia.com/gpu: "2"
          requests:
            cpu: "8"
            memory: 64Gi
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
    app.kubernetes.io/part-of: shop
  name: qwen-prefill-1
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: prefill
      app.kubernetes.io/instance: qwen
      app.kubernetes.io/part-of: shop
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
        app.kubernetes.io/part-of: shop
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
            cpu: "16"
            memory: 96Gi
            nvidia.com/gpu: "2"
          requests:
            cpu: "8"
            memory: 64Gi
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
    app.kubernetes.io/part-of: shop
  name: qwen-decode-0
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: decode
      app.kubernetes.io/instance: qwen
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
        app.kubernetes.io/instance: qwen
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qwen
        app.kubernetes.io/part-of: shop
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
            cpu: "16"
            memory: 96Gi
            nvidia.com/gpu: "4"
          requests:
            cpu: "8"
            memory: 64Gi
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
    app.kubernetes.io/part-of: shop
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
    app.kubernetes.io/part-of: shop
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
    app.kubernetes.io/part-of: shop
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
    app.kubernetes.io/part-of: shop
  name: qwen-router
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: router
      app.kubernetes.io/instance: qwen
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
        app.kubernetes.io/instance: qwen
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: qwen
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
        - app.kubernetes.io/instance=qwen
        - app.kubernetes.io/part-of=shop
        - --decode-selector
        - app.kubernetes.io/component=decode
        - app.kubernetes.io/instance=qwen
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
        resources:
          limits:
            cpu: "2"
            memory: 2Gi
          requests:
            cpu: 500m
            memory: 1Gi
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
