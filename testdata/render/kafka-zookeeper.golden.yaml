components:
- kind: app
  name: ingest
- endpoint: events.default.svc:9092
  kind: kafka
  name: events
  startup: 21m0s
namespace: default
pins:
  kafka.events.replication: "3"
release: pipeline
steps:
- after:
  - step: events.zookeeper
  - step: events.broker
  component: ingest
  name: ingest
- component: events
  name: events.zookeeper
- after:
  - minReady: 2
    step: events.zookeeper
  component: events
  name: events.broker
--- # step ingest
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: ingest
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: ingest
    app.kubernetes.io/part-of: pipeline
  name: ingest
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: ingest
      app.kubernetes.io/part-of: pipeline
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: ingest
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: ingest
        app.kubernetes.io/part-of: pipeline
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: EVENTS_ENDPOINT
          value: events.default.svc:9092
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/ingest:1.0
        name: ingest
        securityContext:
          allowPrivilegeEscalation: false
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
--- # step events.zookeeper
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: zookeeper
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: pipeline
  name: events-zookeeper
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: client
    port: 2181
    protocol: TCP
    targetPort: client
  - name: server
    port: 2888
    protocol: TCP
    targetPort: server
  - name: leader-election
    port: 3888
    protocol: TCP
    targetPort: leader-election
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: zookeeper
    app.kubernetes.io/instance: events
    app.kubernetes.io/part-of: pipeline
  type: ClusterIP
--- # step events.zookeeper
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: pipeline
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
    app.kubernetes.io/part-of: pipeline
  type: ClusterIP
--- # step events.zookeeper
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: pipeline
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
    app.kubernetes.io/part-of: pipeline
  type: ClusterIP
--- # step events.zookeeper
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/component: zookeeper
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: pipeline
  name: events-zookeeper
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: zookeeper
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: pipeline
--- # step events.zookeeper
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: zookeeper
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: pipeline
  name: events-zookeeper
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: zookeeper
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: pipeline
  serviceName: events-zookeeper
  template:
    metadata:
      labels:
        app.kubernetes.io/component: zookeeper
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: pipeline
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: zookeeper
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: pipeline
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
          mkdir -p /var/lib/kafka/data/zookeeper
          echo $$((ordinal + 1)) >/var/lib/kafka/data/zookeeper/myid
          exec /opt/kafka/bin/zookeeper-server-start.sh /tmp/server.properties "$@"
        - zookeeper
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: metadata.name
        - name: SERVER_PROPERTIES
          value: |
            admin.enableServer=false
            autopurge.purgeInterval=1
            clientPort=2181
            dataDir=/var/lib/kafka/data/zookeeper
            electionPortBindRetry=0
            initLimit=10
            quorumListenOnAllIPs=true
            server.1=events-zookeeper-0.events-zookeeper.default.svc:2888:3888
            server.2=events-zookeeper-1.events-zookeeper.default.svc:2888:3888
            server.3=events-zookeeper-2.events-zookeeper.default.svc:2888:3888
            syncLimit=5
            tickTime=2000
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
        image: apache/kafka:3.9.2
        livenessProbe:
          failureThreshold: 6
          periodSeconds: 10
          tcpSocket:
            port: client
          timeoutSeconds: 5
        name: zookeeper
        ports:
        - containerPort: 2181
          name: client
          protocol: TCP
        - containerPort: 2888
          name: server
          protocol: TCP
        - containerPort: 3888
          name: leader-election
          protocol: TCP
        readinessProbe:
          exec:
            command:
            - bash
            - -c
            - 'exec 3<>/dev/tcp/127.0.0.1/2181 && echo srvr >&3 && grep -q ''^Mode:
              '' <&3'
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
        mlplat.io/kafka-mode: zookeeper
        mlplat.io/kafka-quorum: "3"
      labels:
        app.kubernetes.io/component: zookeeper
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: pipeline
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
    app.kubernetes.io/part-of: pipeline
  name: events-broker
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: broker
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: pipeline
--- # step events.broker
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: pipeline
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
      app.kubernetes.io/part-of: pipeline
  serviceName: events-broker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: broker
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: pipeline
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: broker
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: pipeline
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
          echo "broker.id=$ordinal" >>/tmp/server.properties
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
            default.replication.factor=3
            inter.broker.listener.name=INTERNAL
            listener.security.protocol.map=INTERNAL:PLAINTEXT,EXTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
            listeners=INTERNAL://:9092
            log.dirs=/var/lib/kafka/data/log
            min.insync.replicas=2
            offsets.topic.replication.factor=3
            transaction.state.log.min.isr=2
            transaction.state.log.replication.factor=3
            zookeeper.connect=events-zookeeper-0.events-zookeeper.default.svc:2181,events-zookeeper-1.events-zookeeper.default.svc:2181,events-zookeeper-2.events-zookeeper.default.svc:2181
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
        image: apache/kafka:3.9.2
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
        mlplat.io/kafka-mode: zookeeper
        mlplat.io/kafka-quorum: "3"
      labels:
        app.kubernetes.io/component: broker
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: pipeline
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 10Gi
