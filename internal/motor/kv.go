package motor

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	memcache = "memcache"
	mooncake = "mooncake"
	maxPort  = 65535
)

// kvCache configures the KV pool or, in later versions of Motor, the KV store.
type kvCache struct {
	backend string
	port    int32
	// These are mooncake's.
	highWatermark, evictionRatio string
	leaseTTL                     int32
	// These are memcache's.
	configStorePort, metricsPort int32
	localServiceMode             string
}

func (c *Config) readKV(root, deploy *section) {
	name, other := c.kvRole(), kvStore
	if name == kvStore {
		other = kvPool
	}
	r, own := c.readRole(root, deploy, name), root.section(sectionOf(name))
	connector := mainEngine(root).node.Get("engine_config", "kv_transfer_config", "kv_connector").Scalar()
	switch foreign := !root.section(sectionOf(other)).empty(); {
	case foreign && own.empty():
		root.errorf(sectionOf(other), "the startup scripts are from a version of Motor that reads %s instead; "+
			"rename the section, or point --motor-dir at the version that this file was written for", sectionOf(name))
	case foreign:
		root.warnf(sectionOf(other), "has no effect; this version of Motor reads %s", sectionOf(name))
		r.instances = 1
	case connector == "MultiConnector" && own.node == nil:
		root.errorf(sectionOf(name), "is required, because the engines' kv_connector is MultiConnector")
	case connector == "MultiConnector" || !own.empty():
		r.instances = 1
	}
	c.kv = kvCache{backend: memcache, port: 50088, configStorePort: 50089, metricsPort: 50090, leaseTTL: 11000}
	if r.instances > 0 {
		c.kv.read(own, name)
	}

	conductor := c.readRole(root, deploy, kvConductor)
	c.conductorPort = root.section(sectionOf(kvConductor)).whole("http_server_port", 0, 0, maxPort)
	if c.conductorPort != 0 {
		conductor.instances = 1
	}
}

// read fills the section's defaults in as it goes, because the pods read them from the stored file.
func (kv *kvCache) read(own *section, name string) {
	fill := func(key string, value *int32, most int32) {
		*value = own.whole(key, *value, 1, most)
		own.setNumber(key, fmt.Sprint(*value))
	}
	kv.backend = mooncake
	if name == kvStore && own.get("backend").Scalar() != backendYuanrong {
		kv.backend = cmp.Or(own.oneOf("backend", memcache, mooncake), memcache)
		own.setString("backend", kv.backend)
	} else if name == kvStore {
		return
	}
	fill("port", &kv.port, maxPort)
	if kv.backend == memcache {
		fill("config_store_port", &kv.configStorePort, maxPort)
		fill("metrics_port", &kv.metricsPort, maxPort)
		kv.localServiceMode = own.text("local_service_mode")
		return
	}
	kv.highWatermark = own.ratio("eviction_high_watermark_ratio", "0.9")
	kv.evictionRatio = own.ratio("eviction_ratio", "0.1")
	fill("default_kv_lease_ttl", &kv.leaseTTL, math.MaxInt32)
}

func (s *section) ratio(key, example string) string {
	if !s.require(key, example) {
		return ""
	}
	ratio, err := strconv.ParseFloat(strings.TrimSpace(s.get(key).Text), 64)
	if inRange := ratio >= 0 && ratio <= 1; err != nil || !inRange {
		s.errorf(key, "must be a number from 0 to 1, not %s", describe(s.get(key)))
		return ""
	}
	text := strconv.FormatFloat(ratio, 'f', -1, 64)
	s.setNumber(key, text)
	return text
}

// kvAddressEnv tells a pod where the pool or store is.
func (c *Config) kvAddressEnv() corev1.EnvVar {
	service := c.kvService()
	host := c.host(c.kvRole(), service)
	if c.mode == modeSingle {
		host = service
	}
	if c.generation == June {
		return plain("KVP_MASTER_SERVICE", host)
	}
	return plain("KVS_MASTER_SERVICE", host)
}

// kvClientEnv is for the pods that use the cache.
func (c *Config) kvClientEnv() []corev1.EnvVar {
	env := []corev1.EnvVar{c.kvAddressEnv()}
	if c.generation == June {
		return env
	}
	env = append(env, plain("KV_STORE_BACKEND", c.kv.backend))
	if c.kv.backend == memcache {
		env = append(env, plain("MMC_LOCAL_CONFIG_PATH", c.configPath()+"/mmc-local-inprocess.conf"))
	}
	if c.kv.localServiceMode != "" {
		env = append(env, plain("MMC_LOCAL_SERVICE_MODE", c.kv.localServiceMode))
	}
	return env
}

// kvServerEnv is for the pod that runs the cache.
func (c *Config) kvServerEnv() []corev1.EnvVar {
	prefix, portName := "KV_STORE", "KV_CACHE_STORE_PORT"
	if c.generation == June {
		prefix, portName = "KV_POOL", "KV_POOL_PORT"
	}
	env := []corev1.EnvVar{plain(portName, fmt.Sprint(c.kv.port))}
	if c.kv.backend == memcache {
		return append(env,
			plain("MMC_CONFIG_STORE_URL", fmt.Sprintf("tcp://0.0.0.0:%d", c.kv.configStorePort)),
			plain("MMC_METRICS_URL", fmt.Sprintf("http://0.0.0.0:%d", c.kv.metricsPort)))
	}
	return append(env,
		plain(prefix+"_EVICTION_HIGH_WATERMARK_RATIO", c.kv.highWatermark),
		plain(prefix+"_EVICTION_RATIO", c.kv.evictionRatio),
		plain("DEFAULT_KV_LEASE_TTL", fmt.Sprint(c.kv.leaseTTL)))
}
