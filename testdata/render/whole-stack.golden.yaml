components:
- endpoint: triton.default.svc:80
  kind: model
  name: triton
  startup: 20m0s
- endpoint: store.default.svc:6333
  kind: app
  name: store
  startup: 16m0s
- endpoint: events.default.svc:9092
  kind: kafka
  name: events
  startup: 17m0s
- api:
    model: Qwen/Qwen3-8B
    router: router
  endpoint: chat.default.svc:80
  kind: llm
  name: chat
  startup: 42m0s
namespace: default
pins:
  kafka.events.replication: "1"
  llms.chat.model: '{"engine":"vllm","model":"Qwen/Qwen3-8B","roles":{"engine":{"resource":"nvidia.com/gpu"}}}'
release: whole
steps:
- component: ""
  name: claims.cache
- component: triton
  name: triton
- after:
  - step: store/files
  - step: triton
  component: store
  name: store
- after:
  - step: triton
  component: store
  name: store/files
- component: events
  name: events.controller
- after:
  - minReady: 1
    step: events.controller
  component: events
  name: events.broker
- after:
  - minReady: 1
    step: events.broker
  component: events
  name: events.tools
- component: chat
  name: chat
- after:
  - step: chat
  - step: claims.cache
  component: chat
  name: chat/engine-0
- after:
  - step: chat/engine-0
  component: chat
  name: chat/router
--- # step claims.cache
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    mlplat.io/first-size: 200Gi
  labels:
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/part-of: whole
    backup: never
  name: cache
  namespace: default
spec:
  accessModes:
  - ReadWriteMany
  resources:
    requests:
      storage: 200Gi
  storageClassName: nfs
--- # step triton
apiVersion: v1
kind: Service
metadata:
  annotations:
    lb.example/internal: "true"
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: whole
  name: triton
  namespace: default
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  - name: grpc
    port: 8001
    protocol: TCP
    targetPort: grpc
  - name: prometheus-metrics
    port: 8002
    protocol: TCP
    targetPort: 8002
  selector:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: triton
    app.kubernetes.io/part-of: whole
  type: LoadBalancer
--- # step triton
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: whole
  name: triton-svc
  namespace: default
spec:
  hostnames:
  - triton.example.com
  parentRefs:
  - name: public
    namespace: edge
  rules:
  - backendRefs:
    - name: triton
      port: 80
    matches:
    - path:
        type: PathPrefix
        value: /v2
--- # step triton
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: whole
  name: triton-inference
  namespace: default
spec:
  maxUnavailable: 50%
  selector:
    matchLabels:
      app.kubernetes.io/component: inference
      app.kubernetes.io/instance: triton
      app.kubernetes.io/part-of: whole
--- # step triton
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: whole
  name: triton-inference
  namespace: default
spec:
  progressDeadlineSeconds: 1200
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: inference
      app.kubernetes.io/instance: triton
      app.kubernetes.io/part-of: whole
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: inference
        app.kubernetes.io/instance: triton
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: triton
        app.kubernetes.io/part-of: whole
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: PORT
          value: "8000"
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: nvcr.io/nvidia/tritonserver:25.01-py3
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
        - containerPort: 8000
          name: http
          protocol: TCP
        - containerPort: 8001
          name: grpc
          protocol: TCP
        - containerPort: 8002
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          initialDelaySeconds: 3
          periodSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
        startupProbe:
          failureThreshold: 300
          httpGet:
            path: /health
            port: http
          periodSeconds: 2
        volumeMounts:
        - mountPath: /dev/shm
          name: mount-6093d1c0
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
      volumes:
      - emptyDir:
          medium: Memory
          sizeLimit: 1Gi
        name: mount-6093d1c0
--- # step store
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: store
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: store
    app.kubernetes.io/part-of: whole
  name: store
  namespace: default
spec:
  ports:
  - name: http
    port: 6333
    protocol: TCP
    targetPort: http
  - name: gossip
    port: 7946
    protocol: UDP
    targetPort: gossip
  - name: web
    port: 80
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: store
    app.kubernetes.io/part-of: whole
  type: ClusterIP
--- # step store
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: store
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: store
    app.kubernetes.io/part-of: whole
  name: store-headless
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: http
    port: 6333
    protocol: TCP
    targetPort: http
  - name: gossip
    port: 7946
    protocol: UDP
    targetPort: gossip
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: store
    app.kubernetes.io/part-of: whole
  type: ClusterIP
--- # step store/files
apiVersion: v1
data:
  start.sh: |
    #!/bin/sh
    exec ./qdrant
immutable: true
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: files
    app.kubernetes.io/instance: store
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: store
    app.kubernetes.io/part-of: whole
  name: store-files-dcbbc59025
  namespace: default
--- # step store
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: store
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: store
    app.kubernetes.io/part-of: whole
  name: store
  namespace: default
spec:
  maxUnavailable: 50%
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: store
      app.kubernetes.io/part-of: whole
--- # step store
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: store
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: store
    app.kubernetes.io/part-of: whole
  name: store
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: store
      app.kubernetes.io/part-of: whole
  serviceName: store-headless
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: store
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: store
        app.kubernetes.io/part-of: whole
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: app
                  app.kubernetes.io/instance: store
                  app.kubernetes.io/part-of: whole
              topologyKey: kubernetes.io/hostname
            weight: 100
      automountServiceAccountToken: false
      containers:
      - env:
        - name: TRITON_ENDPOINT
          value: triton.default.svc:80
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/hub/qdrant/qdrant:v1.15.0
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        name: store
        ports:
        - containerPort: 6333
          name: http
          protocol: TCP
        - containerPort: 7946
          name: gossip
          protocol: UDP
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: http
        securityContext:
          allowPrivilegeEscalation: false
        volumeMounts:
        - mountPath: /qdrant/storage
          name: data
        - mountPath: /start.sh
          name: mount-82451573
          readOnly: true
          subPath: start.sh
      enableServiceLinks: false
      initContainers:
      - env:
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/hub/library/busybox:1
        name: prepare
        securityContext:
          allowPrivilegeEscalation: false
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
      volumes:
      - image:
          reference: registry.example/github/example/plugins:1
        name: plugins
      - configMap:
          items:
          - key: start.sh
            mode: 493
            path: start.sh
          name: store-files-dcbbc59025
        name: mount-82451573
  volumeClaimTemplates:
  - metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: store
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: store
        app.kubernetes.io/part-of: whole
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 50Gi
--- # step events.controller
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: whole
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
    app.kubernetes.io/part-of: whole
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
    app.kubernetes.io/part-of: whole
  name: events-broker
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: client
    port: 9092
    protocol: TCP
    targetPort: client
  - name: jmx
    port: 9999
    protocol: TCP
    targetPort: jmx
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: whole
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
    app.kubernetes.io/part-of: whole
  name: events
  namespace: default
spec:
  ports:
  - name: client
    port: 9092
    protocol: TCP
    targetPort: client
  - name: jmx
    port: 9999
    protocol: TCP
    targetPort: jmx
  selector:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: whole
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
    app.kubernetes.io/part-of: whole
  name: events-controller
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: whole
--- # step events.controller
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: whole
  name: events-controller
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: whole
  serviceName: events-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: whole
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: controller
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: whole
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
            controller.quorum.voters=3000@events-controller-0.events-controller.default.svc:9093
            default.replication.factor=1
            inter.broker.listener.name=INTERNAL
            listener.security.protocol.map=INTERNAL:PLAINTEXT,EXTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
            listeners=CONTROLLER://:9093
            log.dirs=/var/lib/kafka/data/log
            min.insync.replicas=1
            offsets.topic.replication.factor=1
            process.roles=controller
            share.coordinator.state.topic.min.isr=1
            share.coordinator.state.topic.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.replication.factor=1
        - name: KAFKA_HEAP_OPTS
          value: -Xmx256m
        - name: LOG_DIR
          value: /tmp/logs
        - name: KAFKA_LOG4J_OPTS
          value: -Dlog4j.configuration=file:/tmp/log4j.properties -Dlog4j2.configurationFile=/tmp/log4j2.properties
        - name: KAFKA_GC_LOG_OPTS
          value: -Dgc.log=none
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/hub/apache/kafka:4.3.1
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
          requests:
            cpu: 100m
            memory: 512Mi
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
        mlplat.io/kafka-quorum: "1"
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: whole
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
    app.kubernetes.io/part-of: whole
  name: events-broker
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: broker
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: whole
--- # step events.broker
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: whole
  name: events-broker
  namespace: default
spec:
  minReadySeconds: 10
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: broker
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: whole
  serviceName: events-broker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: broker
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: whole
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: broker
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: whole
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
            controller.quorum.voters=3000@events-controller-0.events-controller.default.svc:9093
            default.replication.factor=1
            inter.broker.listener.name=INTERNAL
            listener.security.protocol.map=INTERNAL:PLAINTEXT,EXTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
            listeners=INTERNAL://:9092
            log.dirs=/var/lib/kafka/data/log
            min.insync.replicas=1
            offsets.topic.replication.factor=1
            process.roles=broker
            share.coordinator.state.topic.min.isr=1
            share.coordinator.state.topic.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.replication.factor=1
        - name: KAFKA_HEAP_OPTS
          value: -Xmx512m
        - name: LOG_DIR
          value: /tmp/logs
        - name: KAFKA_LOG4J_OPTS
          value: -Dlog4j.configuration=file:/tmp/log4j.properties -Dlog4j2.configurationFile=/tmp/log4j2.properties
        - name: KAFKA_GC_LOG_OPTS
          value: -Dgc.log=none
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/hub/apache/kafka:4.3.1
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
        - containerPort: 9999
          name: jmx
          protocol: TCP
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: client
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 250m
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
        mlplat.io/kafka-quorum: "1"
      labels:
        app.kubernetes.io/component: broker
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: whole
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 10Gi
--- # step events.tools
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: ui
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: whole
  name: events-ui
  namespace: default
spec:
  ports:
  - name: http
    port: 8080
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: ui
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: whole
  type: ClusterIP
--- # step events.tools
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  labels:
    app.kubernetes.io/component: ui
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: whole
  name: events-ui
  namespace: default
spec:
  ingressClassName: nginx
  rules:
  - host: kafka.example.com
    http:
      paths:
      - backend:
          service:
            name: events-ui
            port:
              name: http
        path: /
        pathType: Prefix
  tls:
  - hosts:
    - kafka.example.com
    secretName: kafka-tls
--- # step events.tools
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: ui
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: whole
  name: events-ui
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: ui
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: whole
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: ui
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: whole
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: KAFKA_CLUSTERS_0_NAME
          value: events
        - name: KAFKA_CLUSTERS_0_BOOTSTRAPSERVERS
          value: events.default.svc:9092
        - name: KAFKA_CLUSTERS_0_READONLY
          value: "true"
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/github/kafbat/kafka-ui:v1.5.0
        name: ui
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /actuator/health
            port: http
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 100m
            memory: 512Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
      enableServiceLinks: false
      securityContext:
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
--- # step chat
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: chat
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: chat
    app.kubernetes.io/part-of: whole
  name: chat
  namespace: default
spec:
  ports:
  - name: http
    port: 80
    protocol: TCP
    targetPort: http
  - name: metrics
    port: 29000
    protocol: TCP
    targetPort: metrics
  selector:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: chat
    app.kubernetes.io/part-of: whole
  type: ClusterIP
--- # step chat
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: chat
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: chat
    app.kubernetes.io/part-of: whole
  name: chat
  namespace: default
spec:
  rules:
  - host: chat.example.com
    http:
      paths:
      - backend:
          service:
            name: chat
            port:
              name: http
        path: /
        pathType: Prefix
--- # step chat
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: chat
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: chat
    app.kubernetes.io/part-of: whole
  name: chat
  namespace: default
spec:
  maxUnavailable: 50%
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: chat
      app.kubernetes.io/part-of: whole
--- # step chat/engine-0
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: chat
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: chat
    app.kubernetes.io/part-of: whole
  name: chat-0
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: chat
    app.kubernetes.io/part-of: whole
    mlplat.io/llm-instance: "0"
  type: ClusterIP
--- # step chat/engine-0
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: engine
    app.kubernetes.io/instance: chat
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: chat
    app.kubernetes.io/part-of: whole
  name: chat-0
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: engine
      app.kubernetes.io/instance: chat
      app.kubernetes.io/part-of: whole
      mlplat.io/llm-instance: "0"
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
        app.kubernetes.io/part-of: whole
        mlplat.io/llm-instance: "0"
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
        image: registry.example/hub/vllm/vllm-openai:v0.33.0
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
      - name: mount-c681ccdc
        persistentVolumeClaim:
          claimName: cache
      - emptyDir:
          medium: Memory
          sizeLimit: 2Gi
        name: mount-6093d1c0
--- # step chat/router
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: chat
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: chat
    app.kubernetes.io/part-of: whole
  name: chat-router
  namespace: default
spec:
  maxUnavailable: 50%
  selector:
    matchLabels:
      app.kubernetes.io/component: router
      app.kubernetes.io/instance: chat
      app.kubernetes.io/part-of: whole
--- # step chat/router
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: router
    app.kubernetes.io/instance: chat
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: chat
    app.kubernetes.io/part-of: whole
  name: chat-router
  namespace: default
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: router
      app.kubernetes.io/instance: chat
      app.kubernetes.io/part-of: whole
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: router
        app.kubernetes.io/instance: chat
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: chat
        app.kubernetes.io/part-of: whole
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --host
        - 0.0.0.0
        - --port
        - "8000"
        - --worker-urls
        - http://chat-0.default.svc:8000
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
        image: registry.example/hub/vllm/vllm-router:v0.1.17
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
