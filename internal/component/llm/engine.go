package llm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// The supervisor fills these in. The kubelet leaves a reference to an unknown variable as it is.
const (
	leaderAddress = "$(MLPLAT_LEADER)"
	podRank       = "$(MLPLAT_RANK)"
)

const llamaServer = "/app/llama-server"

// commandLine builds an engine's or a router's command.
type commandLine struct {
	program []string
	args    []string
	env     []corev1.EnvVar
	// extra are the user's arguments, which come last.
	extra []string
}

// set adds arguments that the user's cannot repeat. engineFlags and routerFlags list them.
func (c *commandLine) set(args ...string) { c.args = append(c.args, args...) }

// suggest adds a flag unless the user gives it.
func (c *commandLine) suggest(flag string, values ...string) {
	if !HasFlag(c.extra, flag) {
		c.set(flag)
		c.set(values...)
	}
}

func (c *commandLine) setEnv(name, value string) {
	c.env = append(c.env, corev1.EnvVar{Name: name, Value: value})
}

func (c *commandLine) setEnvToPodIP(name string) {
	c.env = append(c.env, render.FieldEnv(name, "status.podIP"))
}

// finish lets the user's command replace the program, and appends their arguments.
func (c *commandLine) finish(command []string) {
	if len(command) > 0 {
		c.program = command
	}
	c.set(c.extra...)
}

func (r *renderer) engineCommand(pool Pool) commandLine {
	c := commandLine{extra: pool.Args}
	model := render.Literal(r.modelLocation())
	var names []string
	for _, name := range r.spec.APINames() {
		names = append(names, render.Literal(name))
	}
	switch r.spec.Engine {
	case EngineVLLM:
		c.program = []string{"vllm", "serve"}
		c.set(model, "--served-model-name")
		c.set(names...)
		r.vllm(&c, pool)
	case EngineSGLang:
		c.program = []string{"python3", "-m", "sglang.launch_server"}
		c.set("--model-path", model, "--served-model-name", names[0])
		r.sglang(&c, pool)
	case EngineLlamaCPP:
		c.program = []string{llamaServer}
		source := "--hf-repo"
		if path.IsAbs(model) {
			source = "--model"
		}
		c.set(source, model, "--alias", strings.Join(names, ","))
		r.listen(&c)
		c.suggest("--metrics")
		c.setEnv("LLAMA_CACHE", cacheDir+"/llama.cpp")
	case EngineCustom:
		c.setEnv("PORT", decimal(*r.spec.Port))
		if model != "" {
			c.setEnv("MODEL", model)
		}
		if len(names) > 0 {
			c.setEnv("SERVED_MODEL_NAME", names[0])
		}
		if len(names) > 1 {
			c.setEnv("SERVED_MODEL_NAMES", strings.Join(names, ","))
		}
	}
	if pool.Hardware() == Ascend && (*pool.Pods > 1 || r.spec.Disaggregated()) {
		c.setEnvToPodIP("HCCL_IF_IP")
		for _, library := range []string{"HCCL", "GLOO", "TP"} {
			c.setEnv(library+"_SOCKET_IFNAME", "eth0")
		}
	}
	c.finish(pool.Command)
	return c
}

func (r *renderer) listen(c *commandLine) {
	c.set("--host", "0.0.0.0", "--port", decimal(*r.spec.Port))
}

func (r *renderer) startupSeconds() string {
	return decimal(wholeSeconds(r.spec.StartupTimeout.Duration))
}

func (r *renderer) shutdownSeconds() string {
	return decimal(wholeSeconds(r.spec.ShutdownTimeout.Duration))
}

// setSplit uses the long names, which vLLM and SGLang share.
func (c *commandLine) setSplit(split Split) {
	c.set("--tensor-parallel-size", decimal(split.Tensor))
	if split.Pipeline > 1 {
		c.set("--pipeline-parallel-size", decimal(split.Pipeline))
	}
	if split.Data > 1 {
		c.set("--data-parallel-size", decimal(split.Data))
	}
}

func (r *renderer) vllm(c *commandLine, pool Pool) {
	if pool.Hardware() == Ascend {
		c.program = slices.Concat([]string{"bash", "-c", ascendSetup, "bash"}, c.program)
	}
	r.listen(c)
	c.setSplit(pool.Split)
	hasTimeouts := !predates(pool.Image, EngineVLLM, vllmTimeoutFlags)
	if hasTimeouts {
		c.set("--shutdown-timeout", r.shutdownSeconds())
	}
	r.setHome(c, pool)
	limitCPUCache(c, pool)
	c.setEnv("VLLM_CACHE_ROOT", cacheDir+"/vllm")
	c.setEnv("VLLM_ENGINE_READY_TIMEOUT_S", r.startupSeconds())
	if *pool.Pods > 1 {
		// With these vLLM also works out each pod's data-parallel ranks.
		c.set("--distributed-executor-backend", "mp", "--nnodes", decimal(*pool.Pods), "--node-rank", podRank,
			"--master-addr", leaderAddress, "--master-port", decimal(RendezvousPort))
		if hasTimeouts {
			c.suggest("--distributed-timeout-seconds", r.startupSeconds())
		}
		c.setEnvToPodIP("VLLM_HOST_IP")
		c.setEnv("MLPLAT_WORKER_ARGS", "--headless")
	}
	if r.spec.Disaggregated() {
		c.set("--kv-transfer-config", cmp.Or(render.Literal(pool.KVTransferConfig), r.kvTransferConfig(pool)))
		c.setEnvToPodIP("VLLM_NIXL_SIDE_CHANNEL_HOST")
		c.setEnv("VLLM_NIXL_SIDE_CHANNEL_PORT", decimal(NIXLPort))
	}
}

func (r *renderer) kvTransferConfig(pool Pool) string {
	role := "kv_producer"
	if pool.Role == RoleDecode {
		role = "kv_consumer"
	}
	switch {
	case pool.Hardware() == Ascend:
		// The transport draws its own ports from below kv_port, up to 16 chips' worth.
		prefill, decode := r.pools[0].Split, r.pools[1].Split
		stages := ""
		if prefill.Pipeline > 1 {
			stages = `,"pp_size":` + decimal(prefill.Pipeline)
		}
		return fmt.Sprintf(`{"kv_connector":"MooncakeConnectorV1","kv_role":%q,"kv_port":36000,"kv_connector_extra_config":`+
			`{"prefill":{"tp_size":%d,"dp_size":%d%s},"decode":{"tp_size":%d,"dp_size":%d}}}`,
			role, prefill.Tensor, prefill.Data, stages, decode.Tensor, decode.Data)
	case pool.Role == RoleDecode && !predates(pool.Image, EngineVLLM, vllmKVFailurePolicy):
		// By default a request fails when the prefill instance that holds its cache is scaled away.
		return fmt.Sprintf(`{"kv_connector":"NixlConnector","kv_role":%q,"kv_load_failure_policy":"recompute"}`, role)
	default:
		return fmt.Sprintf(`{"kv_connector":"NixlConnector","kv_role":%q}`, role)
	}
}

func (r *renderer) sglang(c *commandLine, pool Pool) {
	r.listen(c)
	c.setSplit(pool.Split)
	c.suggest("--enable-metrics")
	r.setHome(c, pool)
	// Otherwise each probe generates a token, and waits behind real requests.
	c.setEnv("SGLANG_ENABLE_HEALTH_ENDPOINT_GENERATION", "false")
	if *pool.Pods > 1 {
		c.set("--nnodes", decimal(*pool.Pods), "--node-rank", podRank, "--dist-init-addr", leaderAddress+":"+decimal(RendezvousPort))
		c.suggest("--dist-timeout", r.startupSeconds())
	}
	if r.spec.Disaggregated() {
		c.set("--disaggregation-mode", pool.Role, "--disaggregation-bootstrap-port", decimal(BootstrapPort))
		if pool.Hardware() == Ascend {
			c.suggest("--disaggregation-transfer-backend", "ascend")
		}
	}
	if *pool.Pods > 1 || r.spec.Disaggregated() {
		c.setEnvToPodIP("SGLANG_HOST_IP")
	}
}
