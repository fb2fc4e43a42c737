// Package motorfixture makes up MindIE Motor's files for tests: a checkout whose scripts have
// the right names and call the right functions, and small configs.
package motorfixture

import (
	"strings"
	"testing/fstest"
)

// The generations of a checkout.
const (
	June   = "june"
	Newer  = "newer"
	Latest = "latest"
)

// Checkout returns an examples/deployer folder.
func Checkout(generation string) fstest.MapFS {
	const backends = "startup/roles/kv_store_backends/"
	files := fstest.MapFS{}
	script := func(path string, lines ...string) {
		files[path] = &fstest.MapFile{Data: []byte("#!/bin/bash\n" + strings.Join(append(lines, ""), "\n")), Mode: 0o644}
	}
	other := func(paths ...string) {
		for _, path := range paths {
			files[path] = &fstest.MapFile{Data: []byte("# made up\n"), Mode: 0o644}
		}
	}
	script("startup/boot.sh", `source "$CONFIGMAP_PATH/common.sh"`)
	script("startup/common.sh", "set_common_env", "function set_mf_store_env() {", "    export OWN_FUNCTION=kept", "}")
	script("startup/roles/controller.sh", "set_controller_env")
	script("startup/roles/coordinator.sh", "set_coordinator_env")
	script("startup/roles/engine.sh", `"set_${ROLE}_env"`)
	script("startup/roles/kv_conductor.sh", "set_kv_conductor_env")
	script("startup/roles/mf_store.sh")
	script("startup/roles/all_combine_in_single_container.sh", "set_prefill_env")
	script("probe/probe.sh")
	other("probe/probe.py", "startup/hccl_tools.py")
	if generation == June {
		script("startup/roles/kv_pool.sh", "set_kv_pool_env")
		other("startup/mooncake_config.py")
		return files
	}
	script("startup/roles/kv_cache_store.sh", "set_kv_store_env")
	other("prestop/prestop.sh", "prestop/prestop.py", backends+"mooncake/mooncake.sh", backends+"mooncake/mooncake_config.py",
		backends+"memcache/memcache.sh", backends+"memcache/memcache_meta_service.py",
		backends+"memcache/mmc-local-inprocess.conf", backends+"memcache/mmc-local-standalone.conf")
	if generation == Latest {
		delete(files, "startup/hccl_tools.py")
		other("startup/log_paths.py", "startup/instance_config.py", "startup/roles/extra.sh")
	}
	return files
}

// UserConfig is a user_config.json for one prefill and one decode instance. Tests vary it with --set.
const UserConfig = `{
  "version": "v2.0",
  "motor_deploy_config": {
    "job_id": "chat",
    "deploy_mode": "multi_deployment",
    "image_name": "registry.example/motor:1",
    "hardware_type": "800I_A3",
    "p_instances_num": 1,
    "d_instances_num": 1,
    "single_p_instance_pod_num": 1,
    "single_d_instance_pod_num": 1,
    "p_pod_npu_num": 2,
    "d_pod_npu_num": 2
  },
  "motor_controller_config": {
    "logging_config": {"log_level": "INFO"}
  },
  "motor_engine_prefill_config": {
    "engine_type": "vllm",
    "engine_config": {"served_model_name": "tiny", "tensor_parallel_size": 2, "max_model_len": 4096}
  },
  "motor_engine_decode_config": {
    "engine_type": "vllm",
    "engine_config": {"served_model_name": "tiny", "tensor_parallel_size": 2, "max_model_len": 4096}
  }
}
`

// Env is an env.json.
const Env = `{
  "motor_common_env": {
    "CANN_INSTALL_PATH": "/usr/local/Ascend"
  },
  "motor_engine_prefill_env": {
    "THREADS": 8
  }
}
`
