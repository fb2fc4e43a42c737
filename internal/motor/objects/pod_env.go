package objects

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
)

func envValue(name, value string) corev1.EnvVar { return corev1.EnvVar{Name: name, Value: value} }

func envField(name, field string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}}}
}

func configPath(c *config.Config) string {
	if c.Generation == config.Latest {
		return "/usr/local/Ascend/Motor/conf"
	}
	return "/usr/local/Ascend/pyMotor/conf"
}

// bootRole is the value of ROLE, by which boot.sh picks the script to run.
func bootRole(name string) string {
	if name == config.AllInOne {
		return "SINGLE_CONTAINER"
	}
	return config.Snake(name)
}

func envOf(c *config.Config, w workload) []corev1.EnvVar {
	env := []corev1.EnvVar{envField("POD_IP", "status.podIP")}
	if w.jobName != "" {
		env = append(env, envField("HOST_IP", "status.hostIP"))
	}
	env = append(env, envValue("CONFIGMAP_PATH", config.ConfigMapPath))
	if w.Name != config.KVPool || c.Mode != config.ModeMulti {
		env = append(env, envValue("CONFIG_PATH", configPath(c)))
	}
	if w.IsControl() {
		env = append(env, envField("POD_NAMESPACE", "metadata.namespace"))
	}
	env = append(env, envValue("ROLE", bootRole(w.Name)))
	if w.jobName != "" {
		env = append(env, envValue("JOB_NAME", w.jobName))
	}
	if w.IsControl() || config.IsEngine(w.Name) {
		env = append(env,
			envValue("CONTROLLER_SERVICE", c.Host(config.Controller, c.ControllerService())),
			envValue("COORDINATOR_SERVICE", c.Host(config.Coordinator, config.ManagementService)),
			envValue("COORDINATOR_INFER_SERVICE", c.Host(config.Coordinator, c.InferenceService())),
			envValue("COORDINATOR_OBS_SERVICE", c.Host(config.Coordinator, config.ObservabilityService)))
	}
	env = append(env, kvEnvOf(c, w.Role)...)
	controlsSet := w.IsControl() && c.Mode == config.ModeSet
	if c.EngineType == config.SGLang && (config.IsEngine(w.Name) || controlsSet) {
		env = append(env, sglangEnv(c)...)
	}
	switch {
	case w.Name == config.Coordinator && c.BootstrapPort != "":
		env = append(env, envValue("DISAGGREGATION_BOOTSTRAP_PORT", c.BootstrapPort))
	case w.Name == config.MFStore:
		env = append(env, envValue("ASCEND_MF_STORE_PORT", fmt.Sprint(config.MFStorePort)))
	case w.UsesNPUs() && c.Generation == config.Latest:
		env = append(env, envField("ASCEND_ALLOCATED_DEVICES", "metadata.annotations['huawei.com/Ascend910']"))
	}
	return env
}

func sglangEnv(c *config.Config) []corev1.EnvVar {
	protocol := "sdma"
	if c.Hardware.Family == config.A2 {
		protocol = "device_rdma"
	}
	return []corev1.EnvVar{
		envValue("ASCEND_MF_STORE_URL", fmt.Sprintf("tcp://%s:%d", c.Host(config.MFStore, config.MFStore), config.MFStorePort)),
		envValue("ASCEND_MF_TRANSFER_PROTOCOL", protocol),
		envField("SGLANG_HOST_IP", "status.podIP"),
	}
}
