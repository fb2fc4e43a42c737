package llm

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
)

// ascendSetup is what vllm-ascend's image leaves to an interactive shell. Ubuntu and openEuler keep jemalloc in different places.
const ascendSetup = `source /usr/local/Ascend/ascend-toolkit/set_env.sh; source /usr/local/Ascend/nnal/atb/set_env.sh; ` +
	`for lib in /usr/lib/*-linux-gnu/libjemalloc.so.2 /usr/lib64/libjemalloc.so.2; do ` +
	`if [ -e "$lib" ]; then export LD_PRELOAD="$lib${LD_PRELOAD:+:$LD_PRELOAD}"; break; fi; done; ` +
	`export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/lib"; exec "$@"`

// setHome moves what the engine's libraries write to the cache, which any user id can write to.
// A user who mounts something in root's home expects it to be found there.
func (r *renderer) setHome(c *commandLine, pool Pool) {
	inRootsHome := func(mount component.Mount) bool { return strings.HasPrefix(path.Clean(mount.MountPath)+"/", "/root/") }
	// PyTorch asks for the user's name, and an arbitrary id has none in /etc/passwd.
	c.setEnv("USER", r.spec.Engine)
	if slices.ContainsFunc(pool.Mounts, inRootsHome) {
		return
	}
	c.setEnv("HOME", cacheDir)
	c.setEnv("MODELSCOPE_CACHE", cacheDir+"/modelscope")
	if r.spec.Engine == EngineSGLang {
		c.setEnv("SGLANG_CACHE_DIR", cacheDir+"/sglang")
	}
}

// limitCPUCache keeps vLLM from claiming most of the node's memory. The variable would override the flags that do so too.
func limitCPUCache(c *commandLine, pool Pool) {
	sizesCache := func(arg string) bool {
		name := flagName(arg)
		return strings.HasPrefix(name, "--kv-cache-memory") || strings.HasSuffix(name, "-memory-utilization")
	}
	if pool.Hardware() != CPU || slices.ContainsFunc(pool.Args, sizesCache) {
		return
	}
	gibibytes := int64(4)
	if limit, set := pool.Resources.Limits[corev1.ResourceMemory]; set {
		quarter := limit.Value() >> 30 / 4
		gibibytes = min(gibibytes, max(quarter, 1))
	}
	c.setEnv("VLLM_CPU_KVCACHE_SPACE", decimal(gibibytes))
}
