components:
- endpoint: iris-svc.default.svc:8080
  kind: model
  name: iris
  startup: 20m0s
- endpoint: storefront.default.svc:8080
  kind: app
  name: storefront
namespace: default
ports:
- component: storefront
  key: apps.storefront.nodePort
  service: storefront
release: shop
steps:
- component: iris
  name: iris
- after:
  - step: iris
  component: storefront
  name: storefront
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
          requests:
            cpu: 250m
            memory: 256Mi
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
--- # step iris
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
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
  maxReplicas: 4
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 70
        type: Utilization
    type: Resource
  minReplicas: 1
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: iris-inference
--- # step storefront
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: storefront
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: storefront
    app.kubernetes.io/part-of: shop
  name: storefront
  namespace: default
spec:
  ports:
  - name: http
    port: 8080
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: storefront
    app.kubernetes.io/part-of: shop
  type: NodePort
--- # step storefront
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: storefront
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: storefront
    app.kubernetes.io/part-of: shop
  name: storefront
  namespace: default
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: storefront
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
        app.kubernetes.io/instance: storefront
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: storefront
        app.kubernetes.io/part-of: shop
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: IRIS_ENDPOINT
          value: iris-svc.default.svc:8080
        - name: LOG_LEVEL
          value: info
        - name: TOKEN
          valueFrom:
            secretKeyRef:
              key: token
              name: storefront-auth
              optional: true
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/storefront:1.4
        lifecycle:
          preStop:
            exec:
              command:
              - sleep
              - "5"
        name: storefront
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          periodSeconds: 5
          tcpSocket:
            port: http
        resources:
          requests:
            cpu: 250m
            memory: 256Mi
        securityContext:
          allowPrivilegeEscalation: false
      enableServiceLinks: false
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
