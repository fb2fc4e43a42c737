package objects

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
)

func kvEnvOf(c *config.Config, r *config.Role) []corev1.EnvVar {
	var env []corev1.EnvVar
	on := c.Runs(c.KVRole())
	switch {
	case r.Name == config.KVConductor && r.Instances > 0:
		env = append(env, kvAddressEnv(c))
	case r.Name == config.KVPool && on:
		env = append(append(env, kvAddressEnv(c)), kvServerEnv(c)...)
	case r.Name == config.KVStore && on:
		env = append(append(env, kvAddressEnv(c), envValue("KV_STORE_BACKEND", c.KV.Backend)), kvServerEnv(c)...)
	case r.Name == config.AllInOne && on:
		env = append(kvClientEnv(c), kvServerEnv(c)...)
	case config.IsEngine(r.Name) && on, r.Name == config.Coordinator && c.Generation != config.June:
		env = kvClientEnv(c)
	}
	if r.Name == config.Coordinator && c.Runs(config.KVConductor) {
		env = append(env, envValue("KV_CONDUCTOR_SERVICE", c.Host(config.KVConductor, config.KVConductor)))
	}
	return env
}

// kvAddressEnv tells a pod where the pool or store is.
func kvAddressEnv(c *config.Config) corev1.EnvVar {
	service := c.KVService()
	host := c.Host(c.KVRole(), service)
	if c.Mode == config.ModeSingle {
		host = service
	}
	if c.Generation == config.June {
		return envValue("KVP_MASTER_SERVICE", host)
	}
	return envValue("KVS_MASTER_SERVICE", host)
}

// kvClientEnv is for the pods that use the cache.
func kvClientEnv(c *config.Config) []corev1.EnvVar {
	env := []corev1.EnvVar{kvAddressEnv(c)}
	if c.Generation == config.June {
		return env
	}
	env = append(env, envValue("KV_STORE_BACKEND", c.KV.Backend))
	if c.KV.Backend == config.Memcache {
		env = append(env, envValue("MMC_LOCAL_CONFIG_PATH", configPath(c)+"/mmc-local-inprocess.conf"))
	}
	if c.KV.LocalServiceMode != "" {
		env = append(env, envValue("MMC_LOCAL_SERVICE_MODE", c.KV.LocalServiceMode))
	}
	return env
}

// kvServerEnv is for the pod that runs the cache.
func kvServerEnv(c *config.Config) []corev1.EnvVar {
	prefix, portName := "KV_STORE", "KV_CACHE_STORE_PORT"
	if c.Generation == config.June {
		prefix, portName = "KV_POOL", "KV_POOL_PORT"
	}
	env := []corev1.EnvVar{envValue(portName, fmt.Sprint(c.KV.Port))}
	if c.KV.Backend == config.Memcache {
		return append(env,
			envValue("MMC_CONFIG_STORE_URL", fmt.Sprintf("tcp://0.0.0.0:%d", c.KV.ConfigStorePort)),
			envValue("MMC_METRICS_URL", fmt.Sprintf("http://0.0.0.0:%d", c.KV.MetricsPort)))
	}
	return append(env,
		envValue(prefix+"_EVICTION_HIGH_WATERMARK_RATIO", c.KV.HighWatermark),
		envValue(prefix+"_EVICTION_RATIO", c.KV.EvictionRatio),
		envValue("DEFAULT_KV_LEASE_TTL", fmt.Sprint(c.KV.LeaseTTL)))
}
