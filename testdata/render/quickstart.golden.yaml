components:
- endpoint: api.default.svc:8080
  kind: app
  name: api
- endpoint: web.default.svc:8080
  kind: app
  name: web
namespace: default
ports:
- component: web
  key: apps.web.nodePort
  service: web
release: quickstart
steps:
- component: api
  name: api
- after:
  - step: api
  component: web
  name: web
--- # step api
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: api
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: api
    app.kubernetes.io/part-of: quickstart
  name: api
  namespace: default
spec:
  ports:
  - name: http
    port: 8080
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: api
    app.kubernetes.io/part-of: quickstart
  type: ClusterIP
--- # step api
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: api
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: api
    app.kubernetes.io/part-of: quickstart
  name: api
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: api
      app.kubernetes.io/part-of: quickstart
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: api
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: api
        app.kubernetes.io/part-of: quickstart
    spec:
      automountServiceAccountToken: false
      containers:
      - args:
        - -listen=:8080
        - -text=hello
        env:
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: hashicorp/http-echo:1.0
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        name: api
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
            memory: 128Mi
          requests:
            cpu: 50m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
--- # step web
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: quickstart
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
    app.kubernetes.io/part-of: quickstart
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
    app.kubernetes.io/part-of: quickstart
  name: web
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: web
      app.kubernetes.io/part-of: quickstart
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
        app.kubernetes.io/part-of: quickstart
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: API_ENDPOINT
          value: api.default.svc:8080
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: nginxinc/nginx-unprivileged:1.27-alpine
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
            memory: 128Mi
          requests:
            cpu: 50m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
