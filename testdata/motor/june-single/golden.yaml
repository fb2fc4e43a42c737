---
apiVersion: v1
data:
  all_combine_in_single_container.sh: |
    #!/bin/bash
    function set_controller_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_coordinator_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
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
    function set_kv_pool_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
    function set_kv_conductor_env() {
        export CANN_INSTALL_PATH="/usr/local/Ascend"
        export ENGINE_TYPE="vllm"
        export MODEL_NAME="tiny"
        export NORTH_PLATFORM="None"
        export SERVICE_ID="chat_00000000000000"
    }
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
    set_controller_env
  coordinator.sh: |
    #!/bin/bash
    set_coordinator_env
  engine.sh: |
    #!/bin/bash
    "set_${ROLE}_env"
  hccl_tools.py: |
    # made up
  kv_conductor.sh: |
    #!/bin/bash
    set_kv_conductor_env
  kv_pool.sh: |
    #!/bin/bash
    set_kv_pool_env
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
  probe.py: |
    # made up
  probe.sh: |
    #!/bin/bash
  user_config.json: |
    {
      "motor_deploy_config": {
        "job_id": "chat",
        "image_name": "registry.example/motor:1",
        "deploy_mode": "single_container",
        "hardware_type": "800I_A3",
        "p_instances_num": 1,
        "d_instances_num": 1,
        "single_p_instance_pod_num": 1,
        "single_d_instance_pod_num": 2,
        "p_pod_npu_num": 4,
        "d_pod_npu_num": 8
      },
      "motor_engine_prefill_config": {
        "engine_type": "vllm",
        "engine_config": {
          "served_model_name": "tiny"
        }
      },
      "motor_engine_decode_config": {
        "engine_type": "vllm",
        "engine_config": {
          "served_model_name": "tiny"
        }
      },
      "kv_cache_pool_config": {
        "eviction_high_watermark_ratio": 0.9,
        "eviction_ratio": 0.1,
        "port": 50088,
        "default_kv_lease_ttl": 11000
      }
    }
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: single-container
    app.kubernetes.io/instance: single-container
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: motor-config
  namespace: chat
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    sp-block: "8"
  labels:
    app: chat-single-container
    app.kubernetes.io/component: single-container
    app.kubernetes.io/instance: single-container
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
    job-name: chat-SINGLE_CONTAINER-940888059154005095a59
    ring-controller.atlas: ascend-910b
  name: chat-single-container
  namespace: chat
spec:
  progressDeadlineSeconds: 3600
  replicas: 1
  selector:
    matchLabels:
      app: chat-single-container
  strategy:
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 100%
    type: RollingUpdate
  template:
    metadata:
      annotations:
        mlplat.io/settings: 308c7fe9125b8e44a4fe
      labels:
        app: chat-single-container
        app.kubernetes.io/component: single-container
        app.kubernetes.io/instance: single-container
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
          value: SINGLE_CONTAINER
        - name: JOB_NAME
          value: chat-SINGLE_CONTAINER-940888059154005095a59
        - name: KVP_MASTER_SERVICE
          value: kvp-master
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
        livenessProbe:
          exec:
            command:
            - bash
            - -c
            - $CONFIGMAP_PATH/probe.sh liveness coordinator && $CONFIGMAP_PATH/probe.sh
              liveness controller
          failureThreshold: 12
          periodSeconds: 5
          timeoutSeconds: 4
        name: mindie-server
        readinessProbe:
          exec:
            command:
            - bash
            - -c
            - $CONFIGMAP_PATH/probe.sh readiness coordinator && $CONFIGMAP_PATH/probe.sh
              readiness controller
          failureThreshold: 12
          periodSeconds: 5
          timeoutSeconds: 4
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
          allowPrivilegeEscalation: false
          seccompProfile:
            type: Unconfined
        startupProbe:
          exec:
            command:
            - bash
            - -c
            - $CONFIGMAP_PATH/probe.sh startup coordinator && $CONFIGMAP_PATH/probe.sh
              startup controller
          failureThreshold: 100
          periodSeconds: 5
          timeoutSeconds: 4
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
      nodeSelector:
        accelerator: huawei-Ascend910
        accelerator-type: module-a3-16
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
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app: chat-single-container
    app.kubernetes.io/component: single-container
    app.kubernetes.io/instance: single-container
    app.kubernetes.io/managed-by: mlplat
    app.kubernetes.io/name: mindie-motor
    app.kubernetes.io/part-of: chat
  name: chat-coordinator-service
  namespace: chat
spec:
  ports:
  - nodePort: 31015
    port: 1025
    protocol: TCP
    targetPort: 1025
  selector:
    app: chat-single-container
  sessionAffinity: None
  type: NodePort
