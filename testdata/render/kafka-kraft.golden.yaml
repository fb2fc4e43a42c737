components:
- endpoint: events.default.svc:9092
  kind: kafka
  name: events
  startup: 21m0s
namespace: default
pins:
  kafka.events.external.ports: 31090 31091 31092
  kafka.events.external.version: c7d6b1dd
  kafka.events.replication: "3"
ports:
- component: events
  key: kafka.events.external.nodePorts[0]
  number: 31090
  requested: 31090
  service: events-external-0
- component: events
  key: kafka.events.external.nodePorts[1]
  number: 31091
  requested: 31091
  service: events-external-1
- component: events
  key: kafka.events.external.nodePorts[2]
  number: 31092
  requested: 31092
  service: events-external-2
release: stream
steps:
- component: events
  name: events.controller
- after:
  - minReady: 2
    step: events.controller
  component: events
  name: events.broker
- after:
  - minReady: 1
    step: events.broker
  component: events
  name: events.tools
--- # step events.controller
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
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
    app.kubernetes.io/part-of: stream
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
    app.kubernetes.io/part-of: stream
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
    app.kubernetes.io/part-of: stream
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
    app.kubernetes.io/part-of: stream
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
    app.kubernetes.io/part-of: stream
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
    app.kubernetes.io/part-of: stream
  name: events-external-0
  namespace: default
spec:
  ports:
  - name: external
    nodePort: 31090
    port: 9094
    protocol: TCP
    targetPort: external
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: stream
    statefulset.kubernetes.io/pod-name: events-broker-0
  type: NodePort
--- # step events.controller
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
  name: events-external-1
  namespace: default
spec:
  ports:
  - name: external
    nodePort: 31091
    port: 9094
    protocol: TCP
    targetPort: external
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: stream
    statefulset.kubernetes.io/pod-name: events-broker-1
  type: NodePort
--- # step events.controller
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
  name: events-external-2
  namespace: default
spec:
  ports:
  - name: external
    nodePort: 31092
    port: 9094
    protocol: TCP
    targetPort: external
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: stream
    statefulset.kubernetes.io/pod-name: events-broker-2
  type: NodePort
--- # step events.controller
apiVersion: v1
data:
  "0": "31090"
  "1": "31091"
  "2": "31092"
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
  name: events-external
  namespace: default
--- # step events.controller
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
  name: events-controller
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: stream
--- # step events.controller
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
  name: events-controller
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: stream
  serviceName: events-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: stream
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: controller
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: stream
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
            log.retention.hours=72
            min.insync.replicas=2
            num.partitions=6
            offsets.topic.replication.factor=3
            process.roles=controller
            share.coordinator.state.topic.min.isr=2
            share.coordinator.state.topic.replication.factor=3
            transaction.state.log.min.isr=2
            transaction.state.log.replication.factor=3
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
        mlplat.io/kafka-quorum: "3"
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: stream
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 5Gi
--- # step events.broker
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
  name: events-broker
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: broker
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: stream
--- # step events.broker
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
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
      app.kubernetes.io/part-of: stream
  serviceName: events-broker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: broker
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: stream
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: broker
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: stream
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
          until [ -e "/etc/kafka/node-ports/$ordinal" ]; do echo "waiting for this broker's node port"; sleep 2; done
          port=$$(cat "/etc/kafka/node-ports/$ordinal") host=$EXTERNAL_HOST
          case $host in *:*) host="[$host]" ;; esac
          echo "advertised.listeners=INTERNAL://$POD_NAME.events-broker.default.svc:9092,EXTERNAL://$host:$port" >>/tmp/server.properties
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
            listeners=INTERNAL://:9092,EXTERNAL://:9094
            log.dirs=/var/lib/kafka/data/log
            log.retention.hours=72
            min.insync.replicas=2
            num.partitions=6
            offsets.topic.replication.factor=3
            process.roles=broker
            share.coordinator.state.topic.min.isr=2
            share.coordinator.state.topic.replication.factor=3
            transaction.state.log.min.isr=2
            transaction.state.log.replication.factor=3
        - name: KAFKA_HEAP_OPTS
          value: -Xmx512m
        - name: LOG_DIR
          value: /tmp/logs
        - name: KAFKA_LOG4J_OPTS
          value: -Dlog4j.configuration=file:/tmp/log4j.properties -Dlog4j2.configurationFile=/tmp/log4j2.properties
        - name: KAFKA_GC_LOG_OPTS
          value: -Dgc.log=none
        - name: EXTERNAL_HOST
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.hostIP
        - name: EXTERNAL_PORTS_VERSION
          value: c7d6b1dd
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
        - containerPort: 9094
          name: external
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
        - mountPath: /etc/kafka/node-ports
          name: external
          readOnly: true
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
      - configMap:
          name: events-external
        name: external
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
        app.kubernetes.io/part-of: stream
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 20Gi
--- # step events.tools
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: ui
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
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
    app.kubernetes.io/part-of: stream
  type: ClusterIP
--- # step events.tools
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: ui
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
  name: events-ui
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: ui
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: stream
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
        app.kubernetes.io/part-of: stream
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
        image: ghcr.io/kafbat/kafka-ui:v1.5.0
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
--- # step events.tools
apiVersion: v1
kind: Service
metadata:
  annotations:
    prometheus.io/port: "9404"
    prometheus.io/scrape: "true"
  labels:
    app.kubernetes.io/component: exporter
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
  name: events-exporter
  namespace: default
spec:
  ports:
  - name: metrics
    port: 9404
    protocol: TCP
    targetPort: metrics
  selector:
    app.kubernetes.io/component: exporter
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: stream
  type: ClusterIP
--- # step events.tools
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    prometheus.io/port: "9404"
    prometheus.io/scrape: "true"
  labels:
    app.kubernetes.io/component: exporter
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: stream
  name: events-exporter
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: exporter
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: stream
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      annotations:
        prometheus.io/port: "9404"
        prometheus.io/scrape: "true"
      labels:
        app.kubernetes.io/component: exporter
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: stream
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --kafka.server=events.default.svc:9092
        - --web.listen-address=:9404
        env:
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: danielqsj/kafka-exporter:v1.9.0
        name: exporter
        ports:
        - containerPort: 9404
          name: metrics
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 5
        resources:
          requests:
            cpu: 50m
            memory: 64Mi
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
