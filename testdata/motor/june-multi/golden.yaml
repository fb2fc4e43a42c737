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
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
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
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
        export SERVICE_ID="chat_00000000000000"
    }
    set_controller_env
  coordinator.sh: |
    #!/bin/bash
    function set_coordinator_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
        export SERVICE_ID="chat_00000000000000"
    }
    set_coordinator_env
  engine.sh: |
    #!/bin/bash
    function set_encode_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_prefill_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_decode_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
        export SERVICE_ID="chat_00000000000000"
        export LD_LIBRARY_PATH="$LD_LIBRARY_PATH:/opt/lib"
        export EAGER=True
    }
    function set_union_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
        export SERVICE_ID="chat_00000000000000"
    }
    "set_${ROLE}_env"
  hccl_tools.py: |
    # made up
  kv_conductor.sh: |
    #!/bin/bash
    function set_kv_conductor_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
        export SERVICE_ID="chat_00000000000000"
    }
    set_kv_conductor_env
  kv_pool.sh: |
    #!/bin/bash
    function set_kv_pool_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
        export SERVICE_ID="chat_00000000000000"
    }
    set_kv_pool_env
  mf_store.sh: |
    #!/bin/bash
    function set_mf_store_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="sglang"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="北向"
        export SERVICE_ID="chat_00000000000000"
    }
  mooncake_config.py: |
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
        "hardware_type": "800I_A2",
        "p_instances_num": 1,
        "d_instances_num": 1,
        "single_p_instance_pod_num": 1,
        "single_d_instance_pod_num": 2,
        "p_pod_npu_num": 4,
        "d_pod_npu_num": 8,
        "coordinator_infer_node_port": 30500,
        "prefill_node_selector": {
          "rack": "7"
        }
      },
      "motor_controller_config": {
        "standby_config": {
          "enable_master_standby": true
        },
        "logging_config": {
          "host_log_dir": "/data/logs"
        }
      },
      "motor_engine_prefill_config": {
        "engine_type": "sglang",
        "engine_config": {
          "served-model-name": "tiny"
        }
      },
      "motor_engine_decode_config": {
        "engine_type": "sglang",
        "engine_config": {
          "served-model-name": "tiny"
        }
      },
      "kv_cache_pool_config": {
        "eviction_high_watermark_ratio": 0.9,
        "eviction_ratio": 0.1,
        "port": 50088,
        "default_kv_lease_ttl": 11000
      },
      "kv_conductor_config": {
        "http_server_port": 13000
      },
      "north_config": {
        "name": "北向"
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
    job-name: chat-controller-47241233208222812d694
  name: mindie-motor-controller
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 2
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
        mlplat.io/settings: 407fa4759471e1267cf9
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
          value: /usr/local/Ascend/pyMotor/conf
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: ROLE
          value: controller
        - name: JOB_NAME
          value: chat-controller-47241233208222812d694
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
      securityContext:
        fsGroup: 1001
      serviceAccountName: mindie-motor-controller
      terminationGracePeriodSeconds: 0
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
          path: /data/logs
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
    job-name: chat-coordinator-82679689686815ca63ea6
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
        mlplat.io/settings: d404a6eaad2fae4739d5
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
          value: /usr/local/Ascend/pyMotor/conf
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: ROLE
          value: coordinator
        - name: JOB_NAME
          value: chat-coordinator-82679689686815ca63ea6
        - name: CONTROLLER_SERVICE
          value: mindie-motor-controller-service.chat.svc.cluster.local
        - name: COORDINATOR_SERVICE
          value: mindie-motor-coordinator-mgmt.chat.svc.cluster.local
        - name: COORDINATOR_INFER_SERVICE
          value: mindie-motor-coordinator-infer.chat.svc.cluster.local
        - name: COORDINATOR_OBS_SERVICE
          value: mindie-motor-coordinator-obs.chat.svc.cluster.local
        - name: KV_CONDUCTOR_SERVICE
          value: kv-conductor.chat.svc.cluster.local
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
            memory: 8Gi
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
      securityContext:
        fsGroup: 1001
      terminationGracePeriodSeconds: 0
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
  - nodePort: 30500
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
  - nodePort: 31017
    port: 1027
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
    app: sglang-p0
    app.kubernetes.io/component: prefill
    app.kubernetes.io/instance: prefill
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
    job-name: chat-p0-29890703849776bb71b3f
    ring-controller.atlas: ascend-910b
  name: sglang-p0
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 1
  selector:
    matchLabels:
      app: sglang-p0
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 100%
    type: RollingUpdate
  template:
    metadata:
      annotations:
        mlplat.io/settings: a35fd04cdafe494c565d
      labels:
        app: sglang-p0
        app.kubernetes.io/component: prefill
        app.kubernetes.io/instance: prefill
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mindie-motor
        app.kubernetes.io/part-of: chat
        fault-retry-times: "10000"
        fault-scheduling: grace
        ring-controller.atlas: ascend-910b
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
          value: /usr/local/Ascend/pyMotor/conf
        - name: ROLE
          value: prefill
        - name: JOB_NAME
          value: chat-p0-29890703849776bb71b3f
        - name: CONTROLLER_SERVICE
          value: mindie-motor-controller-service.chat.svc.cluster.local
        - name: COORDINATOR_SERVICE
          value: mindie-motor-coordinator-mgmt.chat.svc.cluster.local
        - name: COORDINATOR_INFER_SERVICE
          value: mindie-motor-coordinator-infer.chat.svc.cluster.local
        - name: COORDINATOR_OBS_SERVICE
          value: mindie-motor-coordinator-obs.chat.svc.cluster.local
        - name: KVP_MASTER_SERVICE
          value: kvp-master.chat.svc.cluster.local
        - name: ASCEND_MF_STORE_URL
          value: tcp://mf-store.chat.svc.cluster.local:50089
        - name: ASCEND_MF_TRANSFER_PROTOCOL
          value: device_rdma
        - name: SGLANG_HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: registry.example/motor:1
        imagePullPolicy: IfNotPresent
        name: sglang
        resources:
          limits:
            cpu: "64"
            huawei.com/Ascend910: "4"
            memory: 256Gi
          requests:
            cpu: "16"
            huawei.com/Ascend910: "4"
            memory: 64Gi
        securityContext:
          privileged: true
        volumeMounts:
        - mountPath: /data
          name: data
          readOnly: true
        - mountPath: /mnt/configmap
          name: motor-config
        - mountPath: /var/queue_schedule
          name: queue-schedule
        - mountPath: /dev/shm
          name: dshm
        - mountPath: /var/coredump
          name: coredump
        - mountPath: /mnt
          name: mnt
        - mountPath: /usr/local/Ascend/driver/tools/hccn_tool
          name: hccn-tool
        - mountPath: /etc/hccn.conf
          name: hccn-conf
        - mountPath: /mnt/weight
          name: weight-mount
        - mountPath: /root/ascend/log
          name: plog-path
        - mountPath: /usr/local/Ascend/driver
          name: ascend-driver
        - mountPath: /dev/infiniband
          name: rdma
        - mountPath: /dev/hisi_hdc
          name: hisi-hdc
      nodeSelector:
        accelerator: huawei-Ascend910
        accelerator-type: module-910b-8
        rack: "7"
      schedulerName: volcano
      securityContext:
        fsGroup: 1001
      terminationGracePeriodSeconds: 10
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
      - emptyDir:
          medium: Memory
          sizeLimit: 4Gi
        name: dshm
      - hostPath:
          path: /var/coredump
          type: DirectoryOrCreate
        name: coredump
      - hostPath:
          path: /mnt
        name: mnt
      - hostPath:
          path: /usr/local/Ascend/driver/tools/hccn_tool
        name: hccn-tool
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: sglang-d0
    app.kubernetes.io/component: decode
    app.kubernetes.io/instance: decode
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
    job-name: chat-d0-6421272059502f4233afb
    ring-controller.atlas: ascend-910b
  name: sglang-d0
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 2
  selector:
    matchLabels:
      app: sglang-d0
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 100%
    type: RollingUpdate
  template:
    metadata:
      annotations:
        mlplat.io/settings: 936cbe6e60010b5950fb
      labels:
        app: sglang-d0
        app.kubernetes.io/component: decode
        app.kubernetes.io/instance: decode
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mindie-motor
        app.kubernetes.io/part-of: chat
        fault-retry-times: "10000"
        fault-scheduling: grace
        ring-controller.atlas: ascend-910b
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
          value: /usr/local/Ascend/pyMotor/conf
        - name: ROLE
          value: decode
        - name: JOB_NAME
          value: chat-d0-6421272059502f4233afb
        - name: CONTROLLER_SERVICE
          value: mindie-motor-controller-service.chat.svc.cluster.local
        - name: COORDINATOR_SERVICE
          value: mindie-motor-coordinator-mgmt.chat.svc.cluster.local
        - name: COORDINATOR_INFER_SERVICE
          value: mindie-motor-coordinator-infer.chat.svc.cluster.local
        - name: COORDINATOR_OBS_SERVICE
          value: mindie-motor-coordinator-obs.chat.svc.cluster.local
        - name: KVP_MASTER_SERVICE
          value: kvp-master.chat.svc.cluster.local
        - name: ASCEND_MF_STORE_URL
          value: tcp://mf-store.chat.svc.cluster.local:50089
        - name: ASCEND_MF_TRANSFER_PROTOCOL
          value: device_rdma
        - name: SGLANG_HOST_IP
          valueFrom:
            fieldRef:
              fieldPath: status.podIP
        image: registry.example/motor:1
        imagePullPolicy: IfNotPresent
        name: sglang
        resources:
          limits:
            cpu: "64"
            huawei.com/Ascend910: "8"
            memory: 256Gi
          requests:
            cpu: "16"
            huawei.com/Ascend910: "8"
            memory: 64Gi
        securityContext:
          privileged: true
        volumeMounts:
        - mountPath: /data
          name: data
          readOnly: true
        - mountPath: /mnt/configmap
          name: motor-config
        - mountPath: /var/queue_schedule
          name: queue-schedule
        - mountPath: /dev/shm
          name: dshm
        - mountPath: /var/coredump
          name: coredump
        - mountPath: /mnt
          name: mnt
        - mountPath: /usr/local/Ascend/driver/tools/hccn_tool
          name: hccn-tool
        - mountPath: /etc/hccn.conf
          name: hccn-conf
        - mountPath: /mnt/weight
          name: weight-mount
        - mountPath: /root/ascend/log
          name: plog-path
        - mountPath: /usr/local/Ascend/driver
          name: ascend-driver
        - mountPath: /dev/infiniband
          name: rdma
        - mountPath: /dev/hisi_hdc
          name: hisi-hdc
      nodeSelector:
        accelerator: huawei-Ascend910
        accelerator-type: module-910b-8
      schedulerName: volcano
      securityContext:
        fsGroup: 1001
      terminationGracePeriodSeconds: 10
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
      - emptyDir:
          medium: Memory
          sizeLimit: 4Gi
        name: dshm
      - hostPath:
          path: /var/coredump
          type: DirectoryOrCreate
        name: coredump
      - hostPath:
          path: /mnt
        name: mnt
      - hostPath:
          path: /usr/local/Ascend/driver/tools/hccn_tool
        name: hccn-tool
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: mindie-motor-kv-pool
    app.kubernetes.io/component: kv-pool
    app.kubernetes.io/instance: kv-pool
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-kv-pool
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 1
  selector:
    matchLabels:
      app: mindie-motor-kv-pool
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        mlplat.io/settings: da79089e9add6ed82137
      labels:
        app: mindie-motor-kv-pool
        app.kubernetes.io/component: kv-pool
        app.kubernetes.io/instance: kv-pool
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mindie-motor
        app.kubernetes.io/part-of: chat
        deploy-name: mindie-motor-kv-pool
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
        - name: ROLE
          value: kv_pool
        - name: KVP_MASTER_SERVICE
          value: kvp-master.chat.svc.cluster.local
        - name: KV_POOL_PORT
          value: "50088"
        - name: KV_POOL_EVICTION_HIGH_WATERMARK_RATIO
          value: "0.9"
        - name: KV_POOL_EVICTION_RATIO
          value: "0.1"
        - name: DEFAULT_KV_LEASE_TTL
          value: "11000"
        image: registry.example/motor:1
        imagePullPolicy: IfNotPresent
        name: mindie-motor-kv-pool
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
        - mountPath: /usr/local/Ascend/driver
          name: ascend-driver
      securityContext:
        fsGroup: 1001
      terminationGracePeriodSeconds: 0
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
          path: /usr/local/Ascend/driver
        name: ascend-driver
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: mindie-motor-kv-pool
    app.kubernetes.io/component: kv-pool
    app.kubernetes.io/instance: kv-pool
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: kvp-master
  namespace: chat
spec:
  ports:
  - name: business
    port: 50088
    protocol: TCP
    targetPort: 50088
  - name: metrics
    port: 9003
    protocol: TCP
    targetPort: 9003
  selector:
    app: mindie-motor-kv-pool
  sessionAffinity: None
  type: ClusterIP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: mindie-motor-kv-conductor
    app.kubernetes.io/component: kv-conductor
    app.kubernetes.io/instance: kv-conductor
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-kv-conductor
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 1
  selector:
    matchLabels:
      app: mindie-motor-kv-conductor
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        mlplat.io/settings: da79089e9add6ed82137
      labels:
        app: mindie-motor-kv-conductor
        app.kubernetes.io/component: kv-conductor
        app.kubernetes.io/instance: kv-conductor
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mindie-motor
        app.kubernetes.io/part-of: chat
        deploy-name: mindie-motor-kv-conductor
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
          value: /usr/local/Ascend/pyMotor/conf
        - name: ROLE
          value: kv_conductor
        - name: KVP_MASTER_SERVICE
          value: kvp-master.chat.svc.cluster.local
        image: registry.example/motor:1
        imagePullPolicy: IfNotPresent
        name: mindie-motor-kv-conductor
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
        - mountPath: /usr/local/Ascend/driver
          name: ascend-driver
      securityContext:
        fsGroup: 1001
      terminationGracePeriodSeconds: 0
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
          path: /usr/local/Ascend/driver
        name: ascend-driver
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: mindie-motor-kv-conductor
    app.kubernetes.io/component: kv-conductor
    app.kubernetes.io/instance: kv-conductor
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: kv-conductor
  namespace: chat
spec:
  ports:
  - port: 13000
    protocol: TCP
    targetPort: 13000
  selector:
    app: mindie-motor-kv-conductor
  sessionAffinity: None
  type: ClusterIP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app: mindie-motor-mf-store
    app.kubernetes.io/component: mf-store
    app.kubernetes.io/instance: mf-store
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-mf-store
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 1
  selector:
    matchLabels:
      app: mindie-motor-mf-store
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
    type: RollingUpdate
  template:
    metadata:
      annotations:
        mlplat.io/settings: da79089e9add6ed82137
      labels:
        app: mindie-motor-mf-store
        app.kubernetes.io/component: mf-store
        app.kubernetes.io/instance: mf-store
        app.kubernetes.io/managed-by: mlplat
        app.kubernetes.io/name: mindie-motor
        app.kubernetes.io/part-of: chat
        deploy-name: mindie-motor-mf-store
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
          value: /usr/local/Ascend/pyMotor/conf
        - name: ROLE
          value: mf_store
        - name: ASCEND_MF_STORE_PORT
          value: "50089"
        image: registry.example/motor:1
        imagePullPolicy: IfNotPresent
        name: mindie-motor-mf-store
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
            type: RuntimeDefault
        volumeMounts:
        - mountPath: /mnt/configmap
          name: motor-config
        - mountPath: /var/coredump
          name: coredump
        - mountPath: /usr/local/Ascend/driver
          name: ascend-driver
      securityContext:
        fsGroup: 1001
      terminationGracePeriodSeconds: 0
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
          path: /usr/local/Ascend/driver
        name: ascend-driver
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: mindie-motor-mf-store
    app.kubernetes.io/component: mf-store
    app.kubernetes.io/instance: mf-store
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mf-store
  namespace: chat
spec:
  clusterIP: None
  ports:
  - port: 50089
    protocol: TCP
    targetPort: 50089
  selector:
    app: mindie-motor-mf-store
  sessionAffinity: None
