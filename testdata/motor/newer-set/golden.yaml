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
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_prefill_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_decode_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_union_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    "set_${ROLE}_env"
  hccl_tools.py: |
    # made up
  kv_cache_store.sh: |
    #!/bin/bash
    function set_kv_store_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
        export VERBOSE=1
    }
    set_kv_store_env
  kv_conductor.sh: |
    #!/bin/bash
    function set_kv_conductor_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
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
  mf_store.sh: |
    #!/bin/bash
    function set_mf_store_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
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
        "hardware_type": "850-SuperPod-Atlas-8",
        "p_instances_num": 1,
        "d_instances_num": 1,
        "single_p_instance_pod_num": 1,
        "single_d_instance_pod_num": 2,
        "p_pod_npu_num": 4,
        "d_pod_npu_num": 8,
        "e_instances_num": 1,
        "e_pod_npu_num": 2,
        "enable_pd_heterogeneous": true,
        "coordinator_service_name": "chat",
        "scheduling_queue": "research",
        "dshm_size": "32Gi",
        "storage": [
          {
            "type": "pvc",
            "storage_class_name": "shared",
            "size": "1Ti",
            "mount_path": "/mnt/cache"
          },
          {
            "type": "nfs",
            "server": "10.0.0.5",
            "path": "/exports",
            "read_only": true
          },
          {
            "type": "hostpath",
            "path": "/data/tmp/"
          }
        ],
        "deploy_mode": "infer_service_set"
      },
      "motor_engine_encode_config": {
        "engine_type": "vllm",
        "engine_config": {
          "served_model_name": "tiny"
        }
      },
      "motor_engine_prefill_config": {
        "engine_type": "vllm",
        "engine_config": {
          "served_model_name": "tiny"
        },
        "additional_labels": {
          "team": "a"
        }
      },
      "motor_engine_decode_config": {
        "engine_type": "vllm",
        "engine_config": {
          "served_model_name": "tiny"
        }
      },
      "kv_cache_store_config": {
        "backend": "mooncake",
        "eviction_high_watermark_ratio": 0.9,
        "eviction_ratio": 0.1,
        "port": 50088,
        "default_kv_lease_ttl": 11000
      }
    }
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: motor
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
    app.kubernetes.io/instance: motor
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
    app.kubernetes.io/instance: motor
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
    app.kubernetes.io/instance: motor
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
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  labels:
    app.kubernetes.io/component: controller
    app.kubernetes.io/instance: motor
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: mindie-motor-store-0
  namespace: chat
spec:
  accessModes:
  - ReadWriteMany
  resources:
    requests:
      storage: 1Ti
  storageClassName: shared
---
apiVersion: mindcluster.huawei.com/v1
kind: InferServiceSet
metadata:
  labels:
    app.kubernetes.io/component: motor
    app.kubernetes.io/instance: motor
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: vllm
  namespace: chat
spec:
  replicas: 1
  template:
    roles:
    - metadata:
        labels:
          app: mindie-motor-controller
      name: controller
      replicas: 1
      services:
      - name: mindie-motor-service
        spec:
          ports:
          - port: 1026
            protocol: TCP
            targetPort: 1026
          selector:
            app: mindie-motor-controller
          sessionAffinity: None
          type: ClusterIP
      - name: mindie-motor-observability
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
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: mindie-motor-controller
        template:
          metadata:
            annotations:
              mlplat.io/pods: b5e068c5c303b51f868b
              mlplat.io/settings: 00ad477c853c9515f2b1
            labels:
              app: mindie-motor-controller
              app.kubernetes.io/component: controller
              app.kubernetes.io/instance: motor
              app.kubernetes.io/managed-by: mlplat
              app.kubernetes.io/name: mindie-motor
              app.kubernetes.io/part-of: chat
              deploy-name: mindie-motor-controller
          spec:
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
                value: chat-controller-584893383876833b2f6d8
              - name: CONTROLLER_SERVICE
                value: mindie-motor-service-vllm-0-controller.chat.svc.cluster.local
              - name: COORDINATOR_SERVICE
                value: mindie-motor-coordinator-mgmt-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_INFER_SERVICE
                value: chat-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_OBS_SERVICE
                value: mindie-motor-coordinator-obs-vllm-0-coordinator.chat.svc.cluster.local
              image: registry.example/motor:1
              imagePullPolicy: IfNotPresent
              livenessProbe:
                exec:
                  command:
                  - bash
                  - -c
                  - $CONFIGMAP_PATH/probe.sh liveness
                periodSeconds: 10
                timeoutSeconds: 30
              name: mindie-motor-controller
              readinessProbe:
                exec:
                  command:
                  - bash
                  - -c
                  - $CONFIGMAP_PATH/probe.sh readiness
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
      workload:
        apiVersion: apps/v1
        kind: Deployment
    - name: coordinator
      replicas: 1
      services:
      - name: chat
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
      - name: mindie-motor-coordinator-mgmt
        spec:
          ports:
          - port: 1026
            protocol: TCP
            targetPort: 1026
          selector:
            app: mindie-motor-coordinator
          sessionAffinity: None
          type: ClusterIP
      - name: mindie-motor-coordinator-obs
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
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: mindie-motor-coordinator
        template:
          metadata:
            annotations:
              mlplat.io/pods: 977d114d188aa30c683a
              mlplat.io/settings: 00ad477c853c9515f2b1
            labels:
              app: mindie-motor-coordinator
              app.kubernetes.io/component: coordinator
              app.kubernetes.io/instance: motor
              app.kubernetes.io/managed-by: mlplat
              app.kubernetes.io/name: mindie-motor
              app.kubernetes.io/part-of: chat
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
              - name: POD_NAMESPACE
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.namespace
              - name: ROLE
                value: coordinator
              - name: JOB_NAME
                value: chat-coordinator-584893383876833b2f6d8
              - name: CONTROLLER_SERVICE
                value: mindie-motor-service-vllm-0-controller.chat.svc.cluster.local
              - name: COORDINATOR_SERVICE
                value: mindie-motor-coordinator-mgmt-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_INFER_SERVICE
                value: chat-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_OBS_SERVICE
                value: mindie-motor-coordinator-obs-vllm-0-coordinator.chat.svc.cluster.local
              - name: KVS_MASTER_SERVICE
                value: mindie-motor-kvs-master-vllm-0-kv-store.chat.svc.cluster.local
              - name: KV_STORE_BACKEND
                value: mooncake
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
              - mountPath: /mnt/weight
                name: weight-mount
                readOnly: true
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
                path: /mnt/weight
              name: weight-mount
      workload:
        apiVersion: apps/v1
        kind: Deployment
    - metadata:
        labels:
          infer.huawei.com/gang-schedule: "true"
      name: encode
      replicas: 1
      spec:
        podManagementPolicy: Parallel
        replicas: 1
        selector:
          matchLabels:
            app: vllm
        template:
          metadata:
            annotations:
              huawei.com/schedule_policy: chip8-node8-sp
              mlplat.io/pods: 5e311dbd04a54143f757
              mlplat.io/settings: 74487b3cce85f34ba3e0
              scheduling.volcano.sh/queue-name: research
              sp-block: "2"
            labels:
              app: vllm
              app.kubernetes.io/component: encode
              app.kubernetes.io/instance: motor
              app.kubernetes.io/managed-by: mlplat
              app.kubernetes.io/name: mindie-motor
              app.kubernetes.io/part-of: chat
              fault-retry-times: "10000"
              fault-scheduling: grace
              inferserviceid: chat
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
                value: encode
              - name: JOB_NAME
                value: chat-vllm
              - name: CONTROLLER_SERVICE
                value: mindie-motor-service-vllm-0-controller.chat.svc.cluster.local
              - name: COORDINATOR_SERVICE
                value: mindie-motor-coordinator-mgmt-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_INFER_SERVICE
                value: chat-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_OBS_SERVICE
                value: mindie-motor-coordinator-obs-vllm-0-coordinator.chat.svc.cluster.local
              - name: KVS_MASTER_SERVICE
                value: mindie-motor-kvs-master-vllm-0-kv-store.chat.svc.cluster.local
              - name: KV_STORE_BACKEND
                value: mooncake
              image: registry.example/motor:1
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
                  huawei.com/npu: "2"
                requests:
                  cpu: "16"
                  huawei.com/npu: "2"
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
              - mountPath: /dev/shm
                name: dshm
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
              - mountPath: /root/.cache
                name: cache-path
              - mountPath: /etc/hixlep
                name: hixlep
              - mountPath: /lib/route.conf
                name: route-conf
              - mountPath: /usr/bin/urma_admin
                name: urma-admin
              - mountPath: /usr/lib64
                name: host-lib64
              - mountPath: /mnt/cache
                name: mindie-motor-store-0
              - mountPath: /mnt/store-1
                name: mindie-motor-store-1
                readOnly: true
              - mountPath: /mnt/store-2
                name: mindie-motor-store-2
            dnsConfig:
              options:
              - name: ndots
                value: "2"
            nodeSelector:
              accelerator: huawei-npu
              accelerator-type: 850-SuperPod-Atlas-8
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
            - emptyDir:
                medium: Memory
                sizeLimit: 32Gi
              name: dshm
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
                path: /root/.cache
                type: DirectoryOrCreate
              name: cache-path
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
                path: /usr/lib64
              name: host-lib64
            - name: mindie-motor-store-0
              persistentVolumeClaim:
                claimName: mindie-motor-store-0
            - name: mindie-motor-store-1
              nfs:
                path: /exports
                server: 10.0.0.5
            - hostPath:
                path: /data/tmp
              name: mindie-motor-store-2
      workload:
        apiVersion: apps/v1
        kind: StatefulSet
    - metadata:
        labels:
          infer.huawei.com/gang-schedule: "true"
          team: a
      name: prefill
      replicas: 1
      spec:
        podManagementPolicy: Parallel
        replicas: 1
        selector:
          matchLabels:
            app: vllm
        template:
          metadata:
            annotations:
              huawei.com/schedule_policy: chip8-node8-sp
              mlplat.io/pods: 66785b253296ae2aba1c
              mlplat.io/settings: 480efe87ab4b3a178b32
              scheduling.volcano.sh/queue-name: research
              sp-block: "4"
            labels:
              app: vllm
              app.kubernetes.io/component: prefill
              app.kubernetes.io/instance: motor
              app.kubernetes.io/managed-by: mlplat
              app.kubernetes.io/name: mindie-motor
              app.kubernetes.io/part-of: chat
              fault-retry-times: "10000"
              fault-scheduling: grace
              inferserviceid: chat
              team: a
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
                value: chat-vllm
              - name: CONTROLLER_SERVICE
                value: mindie-motor-service-vllm-0-controller.chat.svc.cluster.local
              - name: COORDINATOR_SERVICE
                value: mindie-motor-coordinator-mgmt-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_INFER_SERVICE
                value: chat-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_OBS_SERVICE
                value: mindie-motor-coordinator-obs-vllm-0-coordinator.chat.svc.cluster.local
              - name: KVS_MASTER_SERVICE
                value: mindie-motor-kvs-master-vllm-0-kv-store.chat.svc.cluster.local
              - name: KV_STORE_BACKEND
                value: mooncake
              image: registry.example/motor:1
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
                  huawei.com/npu: "4"
                requests:
                  cpu: "16"
                  huawei.com/npu: "4"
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
              - mountPath: /dev/shm
                name: dshm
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
              - mountPath: /root/.cache
                name: cache-path
              - mountPath: /etc/hixlep
                name: hixlep
              - mountPath: /lib/route.conf
                name: route-conf
              - mountPath: /usr/bin/urma_admin
                name: urma-admin
              - mountPath: /usr/lib64
                name: host-lib64
              - mountPath: /mnt/cache
                name: mindie-motor-store-0
              - mountPath: /mnt/store-1
                name: mindie-motor-store-1
                readOnly: true
              - mountPath: /mnt/store-2
                name: mindie-motor-store-2
            dnsConfig:
              options:
              - name: ndots
                value: "2"
            nodeSelector:
              accelerator: huawei-npu
              accelerator-type: 850-SuperPod-Atlas-8
              card_type: Ascend950PR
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
            - emptyDir:
                medium: Memory
                sizeLimit: 32Gi
              name: dshm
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
                path: /root/.cache
                type: DirectoryOrCreate
              name: cache-path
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
                path: /usr/lib64
              name: host-lib64
            - name: mindie-motor-store-0
              persistentVolumeClaim:
                claimName: mindie-motor-store-0
            - name: mindie-motor-store-1
              nfs:
                path: /exports
                server: 10.0.0.5
            - hostPath:
                path: /data/tmp
              name: mindie-motor-store-2
      workload:
        apiVersion: apps/v1
        kind: StatefulSet
    - metadata:
        labels:
          infer.huawei.com/gang-schedule: "true"
      name: decode
      replicas: 1
      spec:
        podManagementPolicy: Parallel
        replicas: 2
        selector:
          matchLabels:
            app: vllm
        template:
          metadata:
            annotations:
              huawei.com/schedule_policy: chip8-node8-sp
              mlplat.io/pods: 4ca4ec591472978c931b
              mlplat.io/settings: 7cd0beb3bedd386165fc
              scheduling.volcano.sh/queue-name: research
              sp-block: "16"
            labels:
              app: vllm
              app.kubernetes.io/component: decode
              app.kubernetes.io/instance: motor
              app.kubernetes.io/managed-by: mlplat
              app.kubernetes.io/name: mindie-motor
              app.kubernetes.io/part-of: chat
              fault-retry-times: "10000"
              fault-scheduling: grace
              inferserviceid: chat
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
                value: chat-vllm
              - name: CONTROLLER_SERVICE
                value: mindie-motor-service-vllm-0-controller.chat.svc.cluster.local
              - name: COORDINATOR_SERVICE
                value: mindie-motor-coordinator-mgmt-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_INFER_SERVICE
                value: chat-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_OBS_SERVICE
                value: mindie-motor-coordinator-obs-vllm-0-coordinator.chat.svc.cluster.local
              - name: KVS_MASTER_SERVICE
                value: mindie-motor-kvs-master-vllm-0-kv-store.chat.svc.cluster.local
              - name: KV_STORE_BACKEND
                value: mooncake
              image: registry.example/motor:1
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
              - mountPath: /dev/shm
                name: dshm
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
              - mountPath: /root/.cache
                name: cache-path
              - mountPath: /etc/hixlep
                name: hixlep
              - mountPath: /lib/route.conf
                name: route-conf
              - mountPath: /usr/bin/urma_admin
                name: urma-admin
              - mountPath: /usr/lib64
                name: host-lib64
              - mountPath: /mnt/cache
                name: mindie-motor-store-0
              - mountPath: /mnt/store-1
                name: mindie-motor-store-1
                readOnly: true
              - mountPath: /mnt/store-2
                name: mindie-motor-store-2
            dnsConfig:
              options:
              - name: ndots
                value: "2"
            nodeSelector:
              accelerator: huawei-npu
              accelerator-type: 850-SuperPod-Atlas-8
              card_type: Ascend950DT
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
            - emptyDir:
                medium: Memory
                sizeLimit: 32Gi
              name: dshm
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
                path: /root/.cache
                type: DirectoryOrCreate
              name: cache-path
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
                path: /usr/lib64
              name: host-lib64
            - name: mindie-motor-store-0
              persistentVolumeClaim:
                claimName: mindie-motor-store-0
            - name: mindie-motor-store-1
              nfs:
                path: /exports
                server: 10.0.0.5
            - hostPath:
                path: /data/tmp
              name: mindie-motor-store-2
      workload:
        apiVersion: apps/v1
        kind: StatefulSet
    - metadata:
        labels:
          infer.huawei.com/gang-schedule: "true"
      name: union
      replicas: 0
      spec:
        podManagementPolicy: Parallel
        replicas: 1
        selector:
          matchLabels:
            app: vllm
        template:
          metadata:
            annotations:
              huawei.com/schedule_policy: chip8-node8-sp
              mlplat.io/pods: 627093b35755b7134542
              mlplat.io/settings: 02b4788b78816f1d9a8a
              scheduling.volcano.sh/queue-name: research
              sp-block: "1"
            labels:
              app: vllm
              app.kubernetes.io/component: union
              app.kubernetes.io/instance: motor
              app.kubernetes.io/managed-by: mlplat
              app.kubernetes.io/name: mindie-motor
              app.kubernetes.io/part-of: chat
              fault-retry-times: "10000"
              fault-scheduling: grace
              inferserviceid: chat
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
                value: union
              - name: JOB_NAME
                value: chat-vllm
              - name: CONTROLLER_SERVICE
                value: mindie-motor-service-vllm-0-controller.chat.svc.cluster.local
              - name: COORDINATOR_SERVICE
                value: mindie-motor-coordinator-mgmt-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_INFER_SERVICE
                value: chat-vllm-0-coordinator.chat.svc.cluster.local
              - name: COORDINATOR_OBS_SERVICE
                value: mindie-motor-coordinator-obs-vllm-0-coordinator.chat.svc.cluster.local
              - name: KVS_MASTER_SERVICE
                value: mindie-motor-kvs-master-vllm-0-kv-store.chat.svc.cluster.local
              - name: KV_STORE_BACKEND
                value: mooncake
              image: registry.example/motor:1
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
                  huawei.com/npu: "1"
                requests:
                  cpu: "16"
                  huawei.com/npu: "1"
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
              - mountPath: /dev/shm
                name: dshm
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
              - mountPath: /root/.cache
                name: cache-path
              - mountPath: /etc/hixlep
                name: hixlep
              - mountPath: /lib/route.conf
                name: route-conf
              - mountPath: /usr/bin/urma_admin
                name: urma-admin
              - mountPath: /usr/lib64
                name: host-lib64
              - mountPath: /mnt/cache
                name: mindie-motor-store-0
              - mountPath: /mnt/store-1
                name: mindie-motor-store-1
                readOnly: true
              - mountPath: /mnt/store-2
                name: mindie-motor-store-2
            dnsConfig:
              options:
              - name: ndots
                value: "2"
            nodeSelector:
              accelerator: huawei-npu
              accelerator-type: 850-SuperPod-Atlas-8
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
            - emptyDir:
                medium: Memory
                sizeLimit: 32Gi
              name: dshm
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
                path: /root/.cache
                type: DirectoryOrCreate
              name: cache-path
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
                path: /usr/lib64
              name: host-lib64
            - name: mindie-motor-store-0
              persistentVolumeClaim:
                claimName: mindie-motor-store-0
            - name: mindie-motor-store-1
              nfs:
                path: /exports
                server: 10.0.0.5
            - hostPath:
                path: /data/tmp
              name: mindie-motor-store-2
      workload:
        apiVersion: apps/v1
        kind: StatefulSet
    - name: kv-store
      replicas: 1
      services:
      - name: mindie-motor-kvs-master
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
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: mindie-motor-kv-store
        template:
          metadata:
            annotations:
              mlplat.io/pods: b01a41e781e92216fe03
              mlplat.io/settings: 2005d3f1073b91d0723f
            labels:
              app: mindie-motor-kv-store
              app.kubernetes.io/component: kv-store
              app.kubernetes.io/instance: motor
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
                value: /usr/local/Ascend/pyMotor/conf
              - name: ROLE
                value: kv_store
              - name: KVS_MASTER_SERVICE
                value: mindie-motor-kvs-master-vllm-0-kv-store.chat.svc.cluster.local
              - name: KV_STORE_BACKEND
                value: mooncake
              - name: KV_CACHE_STORE_PORT
                value: "50088"
              - name: KV_STORE_EVICTION_HIGH_WATERMARK_RATIO
                value: "0.9"
              - name: KV_STORE_EVICTION_RATIO
                value: "0.1"
              - name: DEFAULT_KV_LEASE_TTL
                value: "11000"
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
      workload:
        apiVersion: apps/v1
        kind: Deployment
    - name: kv-conductor
      replicas: 0
      services:
      - name: kv-conductor
        spec:
          ports:
          - port: 13333
            protocol: TCP
            targetPort: 13333
          selector:
            app: mindie-motor-kv-conductor
          sessionAffinity: None
          type: ClusterIP
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: mindie-motor-kv-conductor
        template:
          metadata:
            annotations:
              mlplat.io/pods: 9c9d2597a19c5f6ad0eb
              mlplat.io/settings: 93de6941ed688d624205
            labels:
              app: mindie-motor-kv-conductor
              app.kubernetes.io/component: kv-conductor
              app.kubernetes.io/instance: motor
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
              - mountPath: /mnt
                name: mnt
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
      workload:
        apiVersion: apps/v1
        kind: Deployment
