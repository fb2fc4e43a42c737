---
apiVersion: v1
data:
  all_combine_in_single_container.sh: |
    #!/bin/bash
    set_prefill_env
  boot.sh: |
    #!/bin/bash
    source "$CONFIGMAP_PATH/common.sh"
  common.sh: |
    #!/bin/bash
    function set_common_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    set_common_env
    function set_mf_store_env() {
        export OWN_FUNCTION=kept
    }
  controller.sh: |
    #!/bin/bash
    function set_controller_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    set_controller_env
  coordinator.sh: |
    #!/bin/bash
    function set_coordinator_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    set_coordinator_env
  engine.sh: |
    #!/bin/bash
    function set_encode_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_prefill_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_decode_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_union_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    "set_${ROLE}_env"
  extra.sh: |
    # made up
  instance_config.py: |
    # made up
  kv_cache_store.sh: |
    #!/bin/bash
    function set_kv_store_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    set_kv_store_env
  kv_conductor.sh: |
    #!/bin/bash
    function set_kv_conductor_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    set_kv_conductor_env
  kv_store_backends.memcache.memcache.sh: |
    # made up
  kv_store_backends.memcache.memcache_meta_service.py: |
    # made up
  kv_store_backends.memcache.mmc-local-inprocess.conf: |
    # made up
  kv_store_backends.memcache.mmc-local-standalone.conf: |
    # made up
  kv_store_backends.mooncake.mooncake.sh: |
    # made up
  log_paths.py: |
    # made up
  mf_store.sh: |
    #!/bin/bash
    function set_mf_store_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export MOTOR_ENABLE_IPC_HOST=1
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
  mooncake_config.py: |
    # made up
  nodeport_conflict_controller.txt: ""
  nodeport_conflict_coordinator.txt: ""
  prestop.py: |
    # made up
  prestop.sh: |
    # made up
  probe.py: |
    # made up
  probe.sh: |
    #!/bin/bash
  user_config.json: |
    {
      "motor_deploy_config": {
        "job_id": "chat",
        "image_name": "registry.example/motor:1",
        "deploy_mode": "multi_deployment",
        "hardware_type": "Ascend950",
        "hybrid_instances_num": 1,
        "single_hybrid_instance_pod_num": 2,
        "hybrid_pod_npu_num": 8,
        "coordinator_obs_node_port": "-"
      },
      "motor_engine_union_config": {
        "engine_type": "vllm",
        "engine_config": {
          "served_model_name": "tiny"
        },
        "image_name": "registry.example/engine:2"
      },
      "kv_cache_store_config": {
        "local_service_mode": "inprocess",
        "backend": "memcache",
        "port": 50088,
        "config_store_port": 50089,
        "metrics_port": 50090
      }
    }
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: controller
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: motor-config
  namespace: chat
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: controller
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-controller
  namespace: chat
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: controller
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-controller-role-chat
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - nodes
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: controller
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-controller-binding-chat
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: mindie-controller-role-chat
subjects:
- kind: ServiceAccount
  name: mindie-motor-controller
  namespace: chat
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: mindie-motor-controller
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: controller
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
    job-name: chat-controller-7768413605424e3a57b73
  name: mindie-motor-controller
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 1
  selector:
    matchLabels:
      app: mindie-motor-controller
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        mlplat.io/settings: 66ce09bda08990e1965b
      labels:
        app: mindie-motor-controller
        app.kubernetes.io/component: controller
        app.kubernetes.io/instance: controller
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mindie-motor
        app.kubernetes.io/part-of: chat
        deploy-name: mindie-motor-controller
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchExpressions:
              - key: app
                operator: In
                values:
                - mindie-motor-controller
            topologyKey: kubernetes.io/hostname
      containers:
      - command:
        - /bin/bash
        - -c
        - source /mnt/configmap/boot.sh;
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.hostIP
        - name: CONFIGMAP_PATH
          value: /mnt/configmap
        - name: CONFIG_PATH
          value: /usr/local/Ascend/Motor/conf
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: ROLE
          value: controller
        - name: JOB_NAME
          value: chat-controller-7768413605424e3a57b73
        - name: CONTROLLER_SERVICE
          value: mindie-motor-controller-service.chat.svc.cluster.local
        - name: COORDINATOR_SERVICE
          value: mindie-motor-coordinator-mgmt.chat.svc.cluster.local
        - name: COORDINATOR_INFER_SERVICE
          value: mindie-motor-coordinator-infer.chat.svc.cluster.local
        - name: COORDINATOR_OBS_SERVICE
          value: mindie-motor-coordinator-obs.chat.svc.cluster.local
        image: registry.example/motor:1
        imagePullPolicy: IfNotPresent
        livenessProbe:
          exec:
            command:
            - bash
            - -c
            - $CONFIGMAP_PATH/probe.sh liveness
          failureThreshold: 5
          periodSeconds: 10
          timeoutSeconds: 30
        name: mindie-motor-controller
        readinessProbe:
          exec:
            command:
            - bash
            - -c
            - $CONFIGMAP_PATH/probe.sh readiness
          failureThreshold: 5
          periodSeconds: 10
          timeoutSeconds: 30
        resources:
          limits:
            cpu: "8"
            memory: 4Gi
          requests:
            cpu: "4"
            memory: 2Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          seccompProfile:
            type: Unconfined
        startupProbe:
          exec:
            command:
            - bash
            - -c
            - $CONFIGMAP_PATH/probe.sh startup
          failureThreshold: 100
          periodSeconds: 10
        volumeMounts:
        - mountPath: /mnt/configmap
          name: motor-config
        - mountPath: /var/coredump
          name: coredump
        - mountPath: /mnt
          name: mnt
        - mountPath: /root/ascend/log
          name: plog-path
      dnsConfig:
        options:
        - name: ndots
          value: "2"
      securityContext:
        fsGroup: 1001
      serviceAccountName: mindie-motor-controller
      terminationGracePeriodSeconds: 5
      tolerations:
      - effect: NoExecute
        key: node.kubernetes.io/not-ready
        operator: Exists
        tolerationSeconds: 30
      - effect: NoExecute
        key: node.kubernetes.io/unreachable
        operator: Exists
        tolerationSeconds: 30
      volumes:
      - configMap:
          defaultMode: 360
          name: motor-config
        name: motor-config
      - hostPath:
          path: /var/coredump
          type: DirectoryOrCreate
        name: coredump
      - hostPath:
          path: /mnt
        name: mnt
      - hostPath:
          path: /root/ascend/log
          type: DirectoryOrCreate
        name: plog-path
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: mindie-motor-controller
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: controller
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-controller-service
  namespace: chat
spec:
  ports:
  - port: 1026
    protocol: TCP
    targetPort: 1026
  selector:
    app: mindie-motor-controller
  sessionAffinity: None
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: mindie-motor-controller
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: controller
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-controller-observability-service
  namespace: chat
spec:
  ports:
  - nodePort: 31027
    port: 1027
    protocol: TCP
    targetPort: 1027
  selector:
    app: mindie-motor-controller
  sessionAffinity: None
  type: NodePort
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: mindie-motor-coordinator
    app.kubernetes.io/component: coordinator
    app.kubernetes.io/instance: coordinator
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
    job-name: chat-coordinator-7768413605424e3a57b73
  name: mindie-motor-coordinator
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 1
  selector:
    matchLabels:
      app: mindie-motor-coordinator
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        mlplat.io/settings: 66ce09bda08990e1965b
      labels:
        app: mindie-motor-coordinator
        app.kubernetes.io/component: coordinator
        app.kubernetes.io/instance: coordinator
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mindie-motor
        app.kubernetes.io/part-of: chat
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchExpressions:
              - key: app
                operator: In
                values:
                - mindie-motor-coordinator
            topologyKey: kubernetes.io/hostname
      automountServiceAccountToken: false
      containers:
      - command:
        - /bin/bash
        - -c
        - source /mnt/configmap/boot.sh;
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.hostIP
        - name: CONFIGMAP_PATH
          value: /mnt/configmap
        - name: CONFIG_PATH
          value: /usr/local/Ascend/Motor/conf
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: ROLE
          value: coordinator
        - name: JOB_NAME
          value: chat-coordinator-7768413605424e3a57b73
        - name: CONTROLLER_SERVICE
          value: mindie-motor-controller-service.chat.svc.cluster.local
        - name: COORDINATOR_SERVICE
          value: mindie-motor-coordinator-mgmt.chat.svc.cluster.local
        - name: COORDINATOR_INFER_SERVICE
          value: mindie-motor-coordinator-infer.chat.svc.cluster.local
        - name: COORDINATOR_OBS_SERVICE
          value: mindie-motor-coordinator-obs.chat.svc.cluster.local
        - name: KVS_MASTER_SERVICE
          value: mindie-motor-kvs-master.chat.svc.cluster.local
        - name: KV_STORE_BACKEND
          value: memcache
        - name: MMC_LOCAL_CONFIG_PATH
          value: /usr/local/Ascend/Motor/conf/mmc-local-inprocess.conf
        - name: MMC_LOCAL_SERVICE_MODE
          value: inprocess
        image: registry.example/motor:1
        imagePullPolicy: IfNotPresent
        livenessProbe:
          exec:
            command:
            - bash
            - -c
            - $CONFIGMAP_PATH/probe.sh liveness
          failureThreshold: 5
          periodSeconds: 10
          timeoutSeconds: 30
        name: mindie-motor-coordinator
        readinessProbe:
          exec:
            command:
            - bash
            - -c
            - $CONFIGMAP_PATH/probe.sh readiness
          failureThreshold: 5
          periodSeconds: 10
          timeoutSeconds: 30
        resources:
          limits:
            cpu: "64"
            memory: 128Gi
          requests:
            cpu: "16"
            memory: 4Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          seccompProfile:
            type: Unconfined
        startupProbe:
          exec:
            command:
            - bash
            - -c
            - $CONFIGMAP_PATH/probe.sh startup
          failureThreshold: 100
          periodSeconds: 10
        volumeMounts:
        - mountPath: /mnt/configmap
          name: motor-config
        - mountPath: /var/coredump
          name: coredump
        - mountPath: /mnt
          name: mnt
        - mountPath: /root/ascend/log
          name: plog-path
        - mountPath: /mnt/weight
          name: weight-mount
      dnsConfig:
        options:
        - name: ndots
          value: "2"
      securityContext:
        fsGroup: 1001
      terminationGracePeriodSeconds: 5
      tolerations:
      - effect: NoExecute
        key: node.kubernetes.io/not-ready
        operator: Exists
        tolerationSeconds: 30
      - effect: NoExecute
        key: node.kubernetes.io/unreachable
        operator: Exists
        tolerationSeconds: 30
      volumes:
      - configMap:
          defaultMode: 360
          name: motor-config
        name: motor-config
      - hostPath:
          path: /var/coredump
          type: DirectoryOrCreate
        name: coredump
      - hostPath:
          path: /mnt
        name: mnt
      - hostPath:
          path: /root/ascend/log
          type: DirectoryOrCreate
        name: plog-path
      - hostPath:
          path: /mnt/weight
        name: weight-mount
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: mindie-motor-coordinator
    app.kubernetes.io/component: coordinator
    app.kubernetes.io/instance: coordinator
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-coordinator-infer
  namespace: chat
spec:
  ports:
  - nodePort: 31015
    port: 1025
    protocol: TCP
    targetPort: 1025
  selector:
    app: mindie-motor-coordinator
  sessionAffinity: None
  type: NodePort
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: mindie-motor-coordinator
    app.kubernetes.io/component: coordinator
    app.kubernetes.io/instance: coordinator
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-coordinator-mgmt
  namespace: chat
spec:
  ports:
  - port: 1026
    protocol: TCP
    targetPort: 1026
  selector:
    app: mindie-motor-coordinator
  sessionAffinity: None
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: mindie-motor-coordinator
    app.kubernetes.io/component: coordinator
    app.kubernetes.io/instance: coordinator
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-coordinator-obs
  namespace: chat
spec:
  ports:
  - port: 1027
    protocol: TCP
    targetPort: 1027
  selector:
    app: mindie-motor-coordinator
  sessionAffinity: None
  type: NodePort
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: vllm-u0
    app.kubernetes.io/component: union
    app.kubernetes.io/instance: union
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
    job-name: chat-u0-3376626557856ee8f40c3
  name: vllm-u0
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 2
  selector:
    matchLabels:
      app: vllm-u0
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 100%
    type: RollingUpdate
  template:
    metadata:
      annotations:
        huawei.com/schedule_policy: chip8-node8
        mlplat.io/settings: c6cff6c5d582aebcd804
        sp-block: "16"
      labels:
        app: vllm-u0
        app.kubernetes.io/component: union
        app.kubernetes.io/instance: union
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mindie-motor
        app.kubernetes.io/part-of: chat
        fault-retry-times: "10000"
        fault-scheduling: grace
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /bin/bash
        - -c
        - source /mnt/configmap/boot.sh;
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.hostIP
        - name: CONFIGMAP_PATH
          value: /mnt/configmap
        - name: CONFIG_PATH
          value: /usr/local/Ascend/Motor/conf
        - name: ROLE
          value: union
        - name: JOB_NAME
          value: chat-u0-3376626557856ee8f40c3
        - name: CONTROLLER_SERVICE
          value: mindie-motor-controller-service.chat.svc.cluster.local
        - name: COORDINATOR_SERVICE
          value: mindie-motor-coordinator-mgmt.chat.svc.cluster.local
        - name: COORDINATOR_INFER_SERVICE
          value: mindie-motor-coordinator-infer.chat.svc.cluster.local
        - name: COORDINATOR_OBS_SERVICE
          value: mindie-motor-coordinator-obs.chat.svc.cluster.local
        - name: KVS_MASTER_SERVICE
          value: mindie-motor-kvs-master.chat.svc.cluster.local
        - name: KV_STORE_BACKEND
          value: memcache
        - name: MMC_LOCAL_CONFIG_PATH
          value: /usr/local/Ascend/Motor/conf/mmc-local-inprocess.conf
        - name: MMC_LOCAL_SERVICE_MODE
          value: inprocess
        - name: ASCEND_ALLOCATED_DEVICES
          valueFrom:
            fieldRef:
              fieldPath: metadata.annotations['huawei.com/Ascend910']
        image: registry.example/engine:2
        imagePullPolicy: IfNotPresent
        lifecycle:
          preStop:
            exec:
              command:
              - bash
              - -c
              - $CONFIGMAP_PATH/prestop.sh
        name: vllm
        resources:
          limits:
            huawei.com/npu: "8"
          requests:
            cpu: "16"
            huawei.com/npu: "8"
            memory: 64Gi
        securityContext:
          allowPrivilegeEscalation: false
          seccompProfile:
            type: Unconfined
        volumeMounts:
        - mountPath: /data
          name: data
        - mountPath: /mnt/configmap
          name: motor-config
        - mountPath: /var/queue_schedule
          name: queue-schedule
        - mountPath: /var/coredump
          name: coredump
        - mountPath: /mnt
          name: mnt
        - mountPath: /etc/hccn.conf
          name: hccn-conf
        - mountPath: /mnt/weight
          name: weight-mount
        - mountPath: /root/ascend/log
          name: plog-path
        - mountPath: /usr/local/Ascend/driver
          name: ascend-driver
          readOnly: true
        - mountPath: /dev/infiniband
          name: rdma
        - mountPath: /dev/hisi_hdc
          name: hisi-hdc
        - mountPath: /root/.cache
          name: cache-path
        - mountPath: /usr/local/dcmi
          name: dcmi
          readOnly: true
        - mountPath: /usr/local/bin/npu-smi
          name: npu-smi
          readOnly: true
        - mountPath: /etc/ascend_install.info
          name: ascend-install-info
          readOnly: true
        - mountPath: /usr/bin/hccn_tool
          name: hccn-tool
          readOnly: true
        - mountPath: /etc/hixlep
          name: hixlep
        - mountPath: /lib/route.conf
          name: route-conf
        - mountPath: /usr/bin/urma_admin
          name: urma-admin
        - mountPath: /etc/hccl_rootinfo.json
          name: hccl-rootinfo
      dnsConfig:
        options:
        - name: ndots
          value: "2"
      hostIPC: true
      nodeSelector:
        accelerator: huawei-npu
      schedulerName: volcano
      securityContext:
        fsGroup: 1001
      terminationGracePeriodSeconds: 30
      volumes:
      - hostPath:
          path: /data
        name: data
      - configMap:
          defaultMode: 360
          name: motor-config
        name: motor-config
      - hostPath:
          path: /var/queue_schedule
        name: queue-schedule
      - hostPath:
          path: /var/coredump
          type: DirectoryOrCreate
        name: coredump
      - hostPath:
          path: /mnt
        name: mnt
      - hostPath:
          path: /etc/hccn.conf
        name: hccn-conf
      - hostPath:
          path: /mnt/weight
        name: weight-mount
      - hostPath:
          path: /root/ascend/log
          type: DirectoryOrCreate
        name: plog-path
      - hostPath:
          path: /usr/local/Ascend/driver
        name: ascend-driver
      - hostPath:
          path: /dev/infiniband
        name: rdma
      - hostPath:
          path: /dev/hisi_hdc
        name: hisi-hdc
      - hostPath:
          path: /root/.cache
          type: DirectoryOrCreate
        name: cache-path
      - hostPath:
          path: /usr/local/dcmi
        name: dcmi
      - hostPath:
          path: /usr/local/bin/npu-smi
        name: npu-smi
      - hostPath:
          path: /etc/ascend_install.info
        name: ascend-install-info
      - hostPath:
          path: /usr/bin/hccn_tool
        name: hccn-tool
      - hostPath:
          path: /etc/hixlep
        name: hixlep
      - hostPath:
          path: /lib/route.conf
        name: route-conf
      - hostPath:
          path: /usr/bin/urma_admin
          type: File
        name: urma-admin
      - hostPath:
          path: /etc/hccl_rootinfo.json
          type: File
        name: hccl-rootinfo
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: mindie-motor-kv-store
    app.kubernetes.io/component: kv-store
    app.kubernetes.io/instance: kv-store
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-kv-store
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 1
  selector:
    matchLabels:
      app: mindie-motor-kv-store
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        mlplat.io/settings: b4afbda53085d82bc1ab
      labels:
        app: mindie-motor-kv-store
        app.kubernetes.io/component: kv-store
        app.kubernetes.io/instance: kv-store
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mindie-motor
        app.kubernetes.io/part-of: chat
        deploy-name: mindie-motor-kv-store
    spec:
      automountServiceAccountToken: false
      containers:
      - command:
        - /bin/bash
        - -c
        - source /mnt/configmap/boot.sh;
        env:
        - name: POD_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        - name: CONFIGMAP_PATH
          value: /mnt/configmap
        - name: CONFIG_PATH
          value: /usr/local/Ascend/Motor/conf
        - name: ROLE
          value: kv_store
        - name: KVS_MASTER_SERVICE
          value: mindie-motor-kvs-master.chat.svc.cluster.local
        - name: KV_STORE_BACKEND
          value: memcache
        - name: KV_CACHE_STORE_PORT
          value: "50088"
        - name: MMC_CONFIG_STORE_URL
          value: tcp://0.0.0.0:50089
        - name: MMC_METRICS_URL
          value: http://0.0.0.0:50090
        image: registry.example/motor:1
        imagePullPolicy: IfNotPresent
        name: mindie-motor-kv-store
        resources:
          limits:
            cpu: "8"
            memory: 4Gi
          requests:
            cpu: "4"
            memory: 2Gi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          seccompProfile:
            type: Unconfined
        volumeMounts:
        - mountPath: /mnt/configmap
          name: motor-config
        - mountPath: /var/coredump
          name: coredump
        - mountPath: /mnt
          name: mnt
        - mountPath: /usr/local/Ascend/driver
          name: ascend-driver
        - mountPath: /driver
          name: driver
        - mountPath: /var/log
          name: varlog
      securityContext:
        fsGroup: 1001
      terminationGracePeriodSeconds: 5
      volumes:
      - configMap:
          defaultMode: 360
          name: motor-config
        name: motor-config
      - hostPath:
          path: /var/coredump
          type: DirectoryOrCreate
        name: coredump
      - hostPath:
          path: /mnt
        name: mnt
      - hostPath:
          path: /usr/local/Ascend/driver
        name: ascend-driver
      - hostPath:
          path: /driver
        name: driver
      - hostPath:
          path: /var/log
        name: varlog
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: mindie-motor-kv-store
    app.kubernetes.io/component: kv-store
    app.kubernetes.io/instance: kv-store
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-kvs-master
  namespace: chat
spec:
  ports:
  - name: business
    port: 50088
    protocol: TCP
    targetPort: 50088
  - name: config-store
    port: 50089
    protocol: TCP
    targetPort: 50089
  - name: metrics
    port: 50090
    protocol: TCP
    targetPort: 50090
  - name: kv-events
    port: 5557
    protocol: TCP
    targetPort: 5557
  selector:
    app: mindie-motor-kv-store
  sessionAffinity: None
  type: ClusterIP
