package motor

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

func plain(name, value string) corev1.EnvVar { return corev1.EnvVar{Name: name, Value: value} }

func downward(name, field string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}}}
}

func (c *Config) configPath() string {
	if c.generation == Latest {
		return "/usr/local/Ascend/Motor/conf"
	}
	return "/usr/local/Ascend/pyMotor/conf"
}

// bootRole is the value of ROLE, by which boot.sh picks the script to run.
func bootRole(name string) string {
	if name == allInOne {
		return "SINGLE_CONTAINER"
	}
	return snake(name)
}

func (c *Config) envOf(w workload) []corev1.EnvVar {
	env := []corev1.EnvVar{downward("POD_IP", "status.podIP")}
	if w.jobName != "" {
		env = append(env, downward("HOST_IP", "status.hostIP"))
	}
	env = append(env, plain("CONFIGMAP_PATH", configMapPath))
	if w.name != kvPool || c.mode != modeMulti {
		env = append(env, plain("CONFIG_PATH", c.configPath()))
	}
	if w.isControl() {
		env = append(env, downward("POD_NAMESPACE", "metadata.namespace"))
	}
	env = append(env, plain("ROLE", bootRole(w.name)))
	if w.jobName != "" {
		env = append(env, plain("JOB_NAME", w.jobName))
	}
	if w.isControl() || isEngine(w.name) {
		env = append(env,
			plain("CONTROLLER_SERVICE", c.host(controller, c.controllerService())),
			plain("COORDINATOR_SERVICE", c.host(coordinator, managementService)),
			plain("COORDINATOR_INFER_SERVICE", c.host(coordinator, c.inferenceService())),
			plain("COORDINATOR_OBS_SERVICE", c.host(coordinator, observabilityService)))
	}
	env = append(env, c.kvEnvOf(w.role)...)
	if c.engineType == sglang && (isEngine(w.name) || w.isControl() && c.mode == modeSet) {
		env = append(env, c.sglangEnv()...)
	}
	switch {
	case w.name == coordinator && c.bootstrapPort != "":
		env = append(env, plain("DISAGGREGATION_BOOTSTRAP_PORT", c.bootstrapPort))
	case w.name == mfStore:
		env = append(env, plain("ASCEND_MF_STORE_PORT", fmt.Sprint(mfStorePort)))
	case w.usesNPUs() && c.generation == Latest:
		env = append(env, downward("ASCEND_ALLOCATED_DEVICES", "metadata.annotations['huawei.com/Ascend910']"))
	}
	return env
}

func (c *Config) kvEnvOf(r *role) []corev1.EnvVar {
	var env []corev1.EnvVar
	on := c.runs(c.kvRole())
	switch {
	case r.name == kvConductor && r.instances > 0:
		env = append(env, c.kvAddressEnv())
	case r.name == kvPool && on:
		env = append(append(env, c.kvAddressEnv()), c.kvServerEnv()...)
	case r.name == kvStore && on:
		env = append(append(env, c.kvAddressEnv(), plain("KV_STORE_BACKEND", c.kv.backend)), c.kvServerEnv()...)
	case r.name == allInOne && on:
		env = append(c.kvClientEnv(), c.kvServerEnv()...)
	case isEngine(r.name) && on, r.name == coordinator && c.generation != June:
		env = c.kvClientEnv()
	}
	if r.name == coordinator && c.runs(kvConductor) {
		env = append(env, plain("KV_CONDUCTOR_SERVICE", c.host(kvConductor, kvConductor)))
	}
	return env
}

func (c *Config) sglangEnv() []corev1.EnvVar {
	protocol := "sdma"
	if c.hardware.family == a2 {
		protocol = "device_rdma"
	}
	return []corev1.EnvVar{
		plain("ASCEND_MF_STORE_URL", fmt.Sprintf("tcp://%s:%d", c.host(mfStore, mfStore), mfStorePort)),
		plain("ASCEND_MF_TRANSFER_PROTOCOL", protocol),
		downward("SGLANG_HOST_IP", "status.podIP"),
	}
}
