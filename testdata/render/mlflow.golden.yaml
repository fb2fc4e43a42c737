components:
- endpoint: minio.default.svc:9000
  kind: app
  name: minio
  startup: 12m0s
- endpoint: mlflow.default.svc:5000
  kind: app
  name: mlflow
- endpoint: postgres.default.svc:5432
  kind: app
  name: postgres
  startup: 12m0s
- kind: job
  name: bucket
  startup: 30m0s
namespace: default
release: mlflow
secrets:
- keys:
  - name: minio
    origin:
      file: ../../examples/mlflow/mlplat.yaml
      line: 7
      path: secrets.mlflow.minio
  - name: postgres
    origin:
      file: ../../examples/mlflow/mlplat.yaml
      line: 7
      path: secrets.mlflow.postgres
  name: mlflow
  origin:
    file: ../../examples/mlflow/mlplat.yaml
    line: 7
    path: secrets.mlflow
steps:
- after:
  - step: (secrets)
  component: minio
  name: minio
- after:
  - step: bucket
  - step: minio
  - step: postgres
  - step: (secrets)
  component: mlflow
  name: mlflow
- after:
  - step: (secrets)
  component: postgres
  name: postgres
- after:
  - step: minio
  - step: (secrets)
  component: bucket
  name: bucket
- component: ""
  name: (secrets)
--- # step minio
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: minio
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: minio
    app.kubernetes.io/part-of: mlflow
  name: minio
  namespace: default
spec:
  ports:
  - name: http
    port: 9000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: minio
    app.kubernetes.io/part-of: mlflow
  type: ClusterIP
--- # step minio
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: minio
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: minio
    app.kubernetes.io/part-of: mlflow
  name: minio-headless
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: http
    port: 9000
    protocol: TCP
    targetPort: http
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: minio
    app.kubernetes.io/part-of: mlflow
  type: ClusterIP
--- # step minio
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: minio
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: minio
    app.kubernetes.io/part-of: mlflow
  name: minio
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: minio
      app.kubernetes.io/part-of: mlflow
  serviceName: minio-headless
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: minio
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: minio
        app.kubernetes.io/part-of: mlflow
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: app
                  app.kubernetes.io/instance: minio
                  app.kubernetes.io/part-of: mlflow
              topologyKey: kubernetes.io/hostname
            weight: 100
      automountServiceAccountToken: false
      containers:
      - args:
        - server
        - /data
        env:
        - name: MINIO_ROOT_PASSWORD
          valueFrom:
            secretKeyRef:
              key: minio
              name: mlflow
        - name: MINIO_ROOT_USER
          value: mlflow
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        name: minio
        ports:
        - containerPort: 9000
          name: http
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /minio/health/ready
            port: http
          periodSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
        volumeMounts:
        - mountPath: /data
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
        app.kubernetes.io/instance: minio
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: minio
        app.kubernetes.io/part-of: mlflow
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 100Gi
--- # step mlflow
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: mlflow
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mlflow
    app.kubernetes.io/part-of: mlflow
  name: mlflow
  namespace: default
spec:
  ports:
  - name: http
    port: 5000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: mlflow
    app.kubernetes.io/part-of: mlflow
  type: ClusterIP
--- # step mlflow
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: mlflow
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mlflow
    app.kubernetes.io/part-of: mlflow
  name: mlflow
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: mlflow
      app.kubernetes.io/part-of: mlflow
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: mlflow
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mlflow
        app.kubernetes.io/part-of: mlflow
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - mlflow
        - server
        - --host
        - 0.0.0.0
        - --port
        - "5000"
        - --artifacts-destination
        - s3://mlflow
        env:
        - name: MINIO_ENDPOINT
          value: minio.default.svc:9000
        - name: POSTGRES_ENDPOINT
          value: postgres.default.svc:5432
        - name: AWS_ACCESS_KEY_ID
          value: mlflow
        - name: AWS_SECRET_ACCESS_KEY
          valueFrom:
            secretKeyRef:
              key: minio
              name: mlflow
        - name: MLFLOW_SERVER_ALLOWED_HOSTS
          value: localhost:*,127.0.0.1:*,mlflow:*,mlflow.*
        - name: PGPASSWORD
          valueFrom:
            secretKeyRef:
              key: postgres
              name: mlflow
        - name: MLFLOW_BACKEND_STORE_URI
          value: postgresql://mlflow@$(POSTGRES_ENDPOINT)/mlflow
        - name: MLFLOW_S3_ENDPOINT_URL
          value: http://$(MINIO_ENDPOINT)
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: ghcr.io/mlflow/mlflow:v3.10.1-full
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        name: mlflow
        ports:
        - containerPort: 5000
          name: http
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /health
            port: http
          periodSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
--- # step postgres
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: postgres
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: postgres
    app.kubernetes.io/part-of: mlflow
  name: postgres
  namespace: default
spec:
  ports:
  - name: http
    port: 5432
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: postgres
    app.kubernetes.io/part-of: mlflow
  type: ClusterIP
--- # step postgres
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: postgres
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: postgres
    app.kubernetes.io/part-of: mlflow
  name: postgres-headless
  namespace: default
spec:
  clusterIP: None
  ports:
  - name: http
    port: 5432
    protocol: TCP
    targetPort: http
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: postgres
    app.kubernetes.io/part-of: mlflow
  type: ClusterIP
--- # step postgres
apiVersion: apps/v1
kind: StatefulSet
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: postgres
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: postgres
    app.kubernetes.io/part-of: mlflow
  name: postgres
  namespace: default
spec:
  podManagementPolicy: Parallel
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: postgres
      app.kubernetes.io/part-of: mlflow
  serviceName: postgres-headless
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: postgres
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: postgres
        app.kubernetes.io/part-of: mlflow
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels:
                  app.kubernetes.io/component: app
                  app.kubernetes.io/instance: postgres
                  app.kubernetes.io/part-of: mlflow
              topologyKey: kubernetes.io/hostname
            weight: 100
      automountServiceAccountToken: false
      containers:
      - env:
        - name: PGDATA
          value: /var/lib/postgresql/data/pgdata
        - name: POSTGRES_PASSWORD
          valueFrom:
            secretKeyRef:
              key: postgres
              name: mlflow
        - name: POSTGRES_USER
          value: mlflow
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: postgres:17
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        name: postgres
        ports:
        - containerPort: 5432
          name: http
          protocol: TCP
        readinessProbe:
          exec:
            command:
            - pg_isready
            - --host
            - 127.0.0.1
            - --username
            - mlflow
          periodSeconds: 5
        securityContext:
          allowPrivilegeEscalation: false
        volumeMounts:
        - mountPath: /var/lib/postgresql/data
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
        app.kubernetes.io/instance: postgres
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: postgres
        app.kubernetes.io/part-of: mlflow
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 10Gi
--- # step bucket
apiVersion: batch/v1
kind: Job
metadata:
  labels:
    app.kubernetes.io/component: job
    app.kubernetes.io/instance: bucket
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: bucket
    app.kubernetes.io/part-of: mlflow
  name: bucket
  namespace: default
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/component: job
        app.kubernetes.io/instance: bucket
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: bucket
        app.kubernetes.io/part-of: mlflow
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - mb
        - --ignore-existing
        - store/mlflow
        env:
        - name: MINIO_ENDPOINT
          value: minio.default.svc:9000
        - name: PASSWORD
          valueFrom:
            secretKeyRef:
              key: minio
              name: mlflow
        - name: MC_HOST_store
          value: http://mlflow:$(PASSWORD)@$(MINIO_ENDPOINT)
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: quay.io/minio/mc:RELEASE.2025-08-13T08-35-41Z
        name: bucket
        securityContext:
          allowPrivilegeEscalation: false
      enableServiceLinks: false
      restartPolicy: Never
      securityContext:
        seccompProfile:
          type: RuntimeDefault
