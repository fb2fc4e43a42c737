components:
- endpoint: ranker-svc.team-a.svc:9000
  kind: model
  name: ranker
  startup: 40m0s
- endpoint: web.team-a.svc:8080
  kind: app
  name: web
- kind: app
  name: worker
lowered:
- capacity
namespace: team-a
ports:
- component: ranker
  key: models.ranker.nodePort
  number: 30900
  requested: 30900
  service: ranker-svc
release: shop
steps:
- component: ranker
  name: ranker
- after:
  - step: ranker
  - step: worker
  component: web
  name: web
- component: worker
  name: worker
--- # step ranker
apiVersion: v1
kind: Service
metadata:
  annotations:
    example.com/owner: Search & Ranking
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: ranker
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: ranker
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: "1.10"
    team: search
  name: ranker-svc
  namespace: team-a
spec:
  ports:
  - name: http
    nodePort: 30900
    port: 9000
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: ranker
    app.kubernetes.io/part-of: shop
  type: NodePort
--- # step ranker
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    example.com/owner: Search & Ranking
  labels:
    app.kubernetes.io/component: inference
    app.kubernetes.io/instance: ranker
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: ranker
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/version: "1.10"
    team: search
  name: ranker-inference
  namespace: team-a
spec:
  progressDeadlineSeconds: 2400
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: inference
      app.kubernetes.io/instance: ranker
      app.kubernetes.io/part-of: shop
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        example.com/owner: Search & Ranking
      labels:
        app.kubernetes.io/component: inference
        app.kubernetes.io/instance: ranker
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: ranker
        app.kubernetes.io/part-of: shop
        app.kubernetes.io/version: "1.10"
        team: search
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: MODEL_DIR
          value: /models
        - name: MODEL_VERSION
          value: "1.10"
        - name: PORT
          value: "9000"
        - name: LOG_LEVEL
          value: info
        image: registry.example/ranker:7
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
        - containerPort: 9000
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
            huawei.com/Ascend910: "2"
          requests:
            huawei.com/Ascend910: "2"
        securityContext:
          allowPrivilegeEscalation: false
          runAsNonRoot: true
        startupProbe:
          failureThreshold: 900
          httpGet:
            path: /health
            port: http
          periodSeconds: 2
        volumeMounts:
        - mountPath: /models
          name: models
          readOnly: true
        - mountPath: /cache
          name: models
          subPath: cache
        - mountPath: /dev/shm
          name: mount-6093d1c0
      enableServiceLinks: false
      imagePullSecrets:
      - name: registry-login
      nodeSelector:
        kubernetes.io/arch: arm64
      priorityClassName: serving
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 35
      tolerations:
      - effect: NoSchedule
        key: npu
        operator: Exists
      volumes:
      - name: models
        persistentVolumeClaim:
          claimName: weights
      - emptyDir:
          medium: Memory
          sizeLimit: 1Gi
        name: mount-6093d1c0
--- # step web
apiVersion: v1
kind: Service
metadata:
  annotations:
    example.com/owner: Search & Ranking
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: shop
    team: search
  name: web
  namespace: team-a
spec:
  ports:
  - name: http
    port: 8080
    protocol: TCP
    targetPort: http
  selector:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/part-of: shop
  type: ClusterIP
--- # step web
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    example.com/owner: Search & Ranking
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: web
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: shop
    team: search
  name: web
  namespace: team-a
spec:
  progressDeadlineSeconds: 600
  replicas: 3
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
      annotations:
        example.com/owner: Search & Ranking
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: web
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: web
        app.kubernetes.io/part-of: shop
        team: search
    spec:
      containers:
      - args:
        - --ranker
        - $(RANKER_ENDPOINT)
        command:
        - /bin/web
        env:
        - name: RANKER_ENDPOINT
          value: ranker-svc.team-a.svc:9000
        - name: A
          value: "no"
        - name: B
          value: "0123"
        - name: LOG_LEVEL
          value: info
        - name: POD_IP
          valueFrom:
            fieldRef:
              apiVersion: v1
              fieldPath: status.podIP
        - name: PRICE
          value: $$$$5 or $$(A)
        - name: THEME
          valueFrom:
            configMapKeyRef:
              key: theme
              name: web
              optional: true
        - name: TOKEN
          valueFrom:
            secretKeyRef:
              key: token
              name: web-auth
        - name: URL
          value: http://$(RANKER_ENDPOINT)/v1
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        envFrom:
        - secretRef:
            name: web-extra
        image: registry.example/web:1.4
        imagePullPolicy: Always
        lifecycle:
          preStop:
            sleep:
              seconds: 10
        livenessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 30
        name: web
        ports:
        - containerPort: 8080
          name: http
          protocol: TCP
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 5
        resources:
          limits:
            memory: 2Gi
          requests:
            cpu: 500m
            memory: 1Gi
        securityContext:
          allowPrivilegeEscalation: false
          runAsNonRoot: true
      - env:
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/proxy:3
        name: proxy
        securityContext:
          allowPrivilegeEscalation: false
      enableServiceLinks: false
      imagePullSecrets:
      - name: registry-login
      priorityClassName: serving
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: web
      terminationGracePeriodSeconds: 40
--- # step worker
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    example.com/owner: Search & Ranking
  labels:
    app.kubernetes.io/component: app
    app.kubernetes.io/instance: worker
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: worker
    app.kubernetes.io/part-of: shop
    team: search
  name: worker
  namespace: team-a
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: app
      app.kubernetes.io/instance: worker
      app.kubernetes.io/part-of: shop
  strategy:
    type: Recreate
  template:
    metadata:
      annotations:
        example.com/owner: Search & Ranking
      labels:
        app.kubernetes.io/component: app
        app.kubernetes.io/instance: worker
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: worker
        app.kubernetes.io/part-of: shop
        team: search
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - name: LOG_LEVEL
          value: info
        - name: NVIDIA_VISIBLE_DEVICES
          value: void
        image: registry.example/worker:1.4
        name: worker
        securityContext:
          allowPrivilegeEscalation: false
          runAsNonRoot: true
        volumeMounts:
        - mountPath: /etc/worker
          name: mount-257dd51b
          readOnly: true
        - mountPath: /etc/keys
          name: mount-ae88ee11
        - mountPath: /scratch
          name: mount-8b0318f4
      enableServiceLinks: false
      imagePullSecrets:
      - name: registry-login
      priorityClassName: serving
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      volumes:
      - configMap:
          name: worker
        name: mount-257dd51b
      - name: mount-ae88ee11
        secret:
          secretName: worker-keys
      - hostPath:
          path: /mnt/scratch
        name: mount-8b0318f4
