components:
- endpoint: triton-svc.default.svc:8000
  kind: model
  name: triton
  startup: 20m0s
- endpoint: feeder.default.svc:4195
  kind: app
  name: feeder
- endpoint: events.default.svc:9092
  kind: kafka
  name: events
  startup: 21m0s
namespace: default
pins:
  kafka.events.replication: "3"
  kafka.events.topics: '{"requests":{"partitions":12,"keys":["retention.ms"]},"scores":{"partitions":12}}'
release: scoring
steps:
- after:
  - step: triton/files
  component: triton
  name: triton
- component: triton
  name: triton/files
- after:
  - step: feeder/files
  - step: events.controller
  - step: events.broker
  - step: events.topics
  - step: triton
  - step: triton/files
  component: feeder
  name: feeder
- after:
  - step: events.controller
  - step: events.broker
  - step: events.topics
  - step: triton
  - step: triton/files
  component: feeder
  name: feeder/files
- component: events
  name: events.controller
- after:
  - minReady: 2
    step: events.controller
  component: events
  name: events.broker
- after:
  - step: events.broker
  component: events
  name: events.topics
--- # step triton
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: scoring
  name: triton-svc
  namespace: default
spec:
  ports:
  - name: http
    port: 8000
    protocol: TCP
    targetPort: http
  - name: grpc
    port: 8001
    protocol: TCP
    targetPort: grpc
  - name: metrics
    port: 8002
    protocol: TCP
    targetPort: metrics
  selector:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: triton
    app.kubernetes.io/part-of: scoring
  type: ClusterIP
--- # step triton/files
apiVersion: v1
data:
  config.pbtxt: |
    backend: "python"
    max_batch_size: 64
    input [{ name: "FEATURES", data_type: TYPE_FP32, dims: [3] }]
    output [{ name: "SCORE", data_type: TYPE_FP32, dims: [1] }]
    instance_group [{ kind: KIND_CPU }]
  model.py: |
    """A logistic regression with made-up weights, for Triton's Python backend."""

    import numpy as np
    import triton_python_backend_utils as triton

    WEIGHTS = np.array([[0.8], [-0.4], [0.1]], dtype=np.float32)


    class TritonPythonModel:
        """Triton looks for a class of this name."""

        def execute(self, requests: list) -> list:
            """Answer each request with a score for each of its rows."""
            responses = []
            for request in requests:
                features = triton.get_input_tensor_by_name(request, "FEATURES").as_numpy()
                scores = 1 / (1 + np.exp(-features @ WEIGHTS))
                responses.append(triton.InferenceResponse([triton.Tensor("SCORE", scores)]))
            return responses
immutable: true
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: files
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: scoring
  name: triton-files-07a8fa10e0
  namespace: default
--- # step triton
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: triton
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: triton
    app.kubernetes.io/part-of: scoring
  name: triton-inference
  namespace: default
spec:
  progressDeadlineSeconds: 1200
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: inference
      app.kubernetes.io/instance: triton
      app.kubernetes.io/part-of: scoring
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
        app.kubernetes.io/part-of: scoring
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - tritonserver
        - --model-repository=/models
        env:
        - name: PORT
          value: "8000"
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: nvcr.io/nvidia/tritonserver:25.08-py3
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        livenessProbe:
          httpGet:
            path: /v2/health/live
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
          name: metrics
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /v2/health/ready
            port: http
          initialDelaySeconds: 3
          periodSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
        startupProbe:
          failureThreshold: 300
          httpGet:
            path: /v2/health/live
            port: http
          periodSeconds: 2
        volumeMounts:
        - mountPath: /dev/shm
          name: mount-6093d1c0
        - mountPath: /models
          name: mount-dcb800c8
          readOnly: true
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
      - configMap:
          items:
          - key: model.py
            path: score/1/model.py
          - key: config.pbtxt
            path: score/config.pbtxt
          name: triton-files-07a8fa10e0
        name: mount-dcb800c8
--- # step feeder
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: feeder
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: feeder
    app.kubernetes.io/part-of: scoring
  name: feeder
  namespace: default
spec:
  ports:
  - name: http
    port: 4195
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: feeder
    app.kubernetes.io/part-of: scoring
  type: ClusterIP
--- # step feeder/files
apiVersion: v1
data:
  pipeline.yaml: |
    input:
      kafka_franz:
        seed_brokers: ["${EVENTS_ENDPOINT}"]
        topics: [requests]
        consumer_group: feeder

    pipeline:
      processors:
        - try:
            - mapping: |
                root.inputs = [{"name": "FEATURES", "datatype": "FP32", "shape": [1, 3], "data": this.features}]
            - http:
                url: http://${TRITON_ENDPOINT}/v2/models/score/infer
                verb: POST
            - mapping: root.score = this.outputs.0.data.0
        - catch:
            - mapping: root.error = error()

    output:
      kafka_franz:
        seed_brokers: ["${EVENTS_ENDPOINT}"]
        topic: scores
        key: ${! @kafka_key }
immutable: true
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: files
    app.kubernetes.io/instance: feeder
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: feeder
    app.kubernetes.io/part-of: scoring
  name: feeder-files-febcb686c7
  namespace: default
--- # step feeder
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: feeder
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: feeder
    app.kubernetes.io/part-of: scoring
  name: feeder
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: feeder
      app.kubernetes.io/part-of: scoring
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: feeder
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: feeder
        app.kubernetes.io/part-of: scoring
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --config
        - /etc/bento/pipeline.yaml
        env:
        - name: EVENTS_ENDPOINT
          value: events.default.svc:9092
        - name: TRITON_ENDPOINT
          value: triton-svc.default.svc:8000
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: ghcr.io/warpstreamlabs/bento:1.18.0
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        name: feeder
        ports:
        - containerPort: 4195
          name: http
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
        volumeMounts:
        - mountPath: /etc/bento/pipeline.yaml
          name: mount-36d880f3
          readOnly: true
          subPath: pipeline.yaml
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
      volumes:
      - configMap:
          items:
          - key: pipeline.yaml
            path: pipeline.yaml
          name: feeder-files-febcb686c7
        name: mount-36d880f3
--- # step events.controller
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: scoring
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
    app.kubernetes.io/part-of: scoring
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
    app.kubernetes.io/part-of: scoring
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
    app.kubernetes.io/part-of: scoring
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
    app.kubernetes.io/part-of: scoring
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
    app.kubernetes.io/part-of: scoring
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
    app.kubernetes.io/part-of: scoring
  name: events-controller
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: scoring
--- # step events.controller
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: scoring
  name: events-controller
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: scoring
  serviceName: events-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: scoring
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: controller
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: scoring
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
        app.kubernetes.io/part-of: scoring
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
    app.kubernetes.io/part-of: scoring
  name: events-broker
  namespace: default
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: broker
      app.kubernetes.io/instance: events
      app.kubernetes.io/part-of: scoring
--- # step events.broker
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: broker
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: scoring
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
      app.kubernetes.io/part-of: scoring
  serviceName: events-broker
  template:
    metadata:
      labels:
        app.kubernetes.io/component: broker
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: scoring
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: broker
                  app.kubernetes.io/instance: events
                  app.kubernetes.io/part-of: scoring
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
          value: -Xmx512m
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
        mlplat.io/kafka-quorum: "3"
      labels:
        app.kubernetes.io/component: broker
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: scoring
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 10Gi
--- # step events.topics
apiVersion: batch/v1
kind: Job
metadata:
  labels:
    app.kubernetes.io/component: topics
    app.kubernetes.io/instance: events
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: events
    app.kubernetes.io/part-of: scoring
  name: events-topics
  namespace: default
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/component: topics
        app.kubernetes.io/instance: events
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: events
        app.kubernetes.io/part-of: scoring
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - --partitions=12
        - --config=retention.ms=86400000
        - --topic=requests
        - --partitions=12
        - --topic=scores
        command:
        - bash
        - -c
        - |
          # Makes the topics that the arguments describe. Each --topic ends the description of one.
          set -euo pipefail

          topics() { /opt/kafka/bin/kafka-topics.sh --bootstrap-server "$BOOTSTRAP_SERVER" "$@"; }
          configs() { /opt/kafka/bin/kafka-configs.sh --bootstrap-server "$BOOTSTRAP_SERVER" --entity-type topics --entity-name="$topic" "$@"; }

          create() {
            topics --create --if-not-exists --topic="$topic" ${partitions:+--partitions="$partitions"} "${settings[@]/#/--config=}"
          }

          grow() {
            local has=${existing[$topic]}
            if ((${partitions:-has} > has)); then
              # Here the name is a pattern, in which a dot would match other topics.
              topics --alter --topic="${topic//./[.]}" --partitions="$partitions"
              echo "Topic $topic now has $partitions partitions."
            elif ((${partitions:-has} < has)); then
              echo "Topic $topic keeps its $has partitions: Kafka cannot reduce them to $partitions."
            fi
          }

          configure() {
            local key current
            if ((${#settings[@]} > 0)); then
              printf '%s\n' "${settings[@]//\\/\\\\}" >"${TMPDIR:-/tmp}/topic.properties"
              configs --alter --add-config-file "${TMPDIR:-/tmp}/topic.properties"
            fi
            ((${#dropped[@]} > 0)) || return 0
            # Kafka refuses to delete a setting that the topic does not have.
            current=$$(configs --describe)
            for key in "${dropped[@]}"; do
              if [[ $current == *"  $key="* ]]; then
                configs --alter --delete-config="$key"
              fi
            done
          }

          declare -A existing
          described=$$(topics --describe)
          while read -r _ name rest; do
            if [[ $rest =~ PartitionCount:\ *([0-9]+) ]]; then
              existing[$name]=${BASH_REMATCH[1]}
            fi
          done <<<"$described"

          partitions='' settings=() dropped=()
          for argument; do
            case $argument in
            --partitions=*) partitions=${argument#*=} ;;
            --config=*) settings+=("${argument#*=}") ;;
            --delete-config=*) dropped+=("${argument#*=}") ;;
            --topic=*)
              topic=${argument#*=}
              if [[ -z ${existing[$topic]:-} ]]; then
                create
              else
                grow
                configure
              fi
              partitions='' settings=() dropped=()
              ;;
            esac
          done
        - topics
        env:
        - name: BOOTSTRAP_SERVER
          value: events.default.svc:9092
        - name: KAFKA_HEAP_OPTS
          value: -Xmx128m
        - name: LOG_DIR
          value: /tmp/logs
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: apache/kafka:4.3.1
        name: topics
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
        volumeMounts:
        - mountPath: /tmp
          name: tmp
      enableServiceLinks: false
      restartPolicy: Never
      securityContext:
        runAsGroup: 1000
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile:
          type: RuntimeDefault
      volumes:
      - emptyDir: {}
        name: tmp
