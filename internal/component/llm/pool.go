package llm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// Pool is the instances of one role, with everything inherited and worked out.
type Pool struct {
	// Instances has its Count, Pods and Accelerators set, and its Image if there is a default.
	Instances
	Role string
	// Split is the complete parallelism. It is zero for an engine that takes none.
	Split Split
	// own is what was typed for the role itself.
	own *Instances
}

// roles maps each role to the settings that were typed for it.
func (l *LLM) roles() map[string]*Instances {
	if !l.Disaggregated() {
		return map[string]*Instances{RoleEngine: &l.Instances}
	}
	roles := map[string]*Instances{}
	if l.Prefill != nil {
		roles[RolePrefill] = l.Prefill
	}
	if l.Decode != nil {
		roles[RoleDecode] = l.Decode
	}
	return roles
}

// Pools returns the one pool of an aggregated LLM, or else prefill and then decode.
func (l *LLM) Pools() []Pool {
	var pools []Pool
	roles := l.roles()
	for _, role := range []string{RoleEngine, RolePrefill, RoleDecode} {
		own := roles[role]
		if own == nil {
			continue
		}
		pool := Pool{Instances: *own, Role: role, own: own}
		if role != RoleEngine {
			pool.Instances = own.inherit(l.Instances)
		}
		pool.Accelerators = cmp.Or(pool.Accelerators, new(l.defaultAccelerators(pool.PodSettings)))
		pool.Image = cmp.Or(pool.Image, engineImage(l.Engine, pool.Hardware()))
		if l.isDistributed() {
			pool.Split = l.split(pool)
		}
		pools = append(pools, pool)
	}
	return pools
}

func (i Instances) inherit(parent Instances) Instances {
	// Arguments add up, since both roles must agree on most of them.
	args := slices.Concat(parent.Args, i.Args)
	i.PodSettings = i.Inherit(parent.PodSettings)
	i.Args = args
	i.Pods = cmp.Or(i.Pods, parent.Pods)
	i.Parallelism = cmp.Or(i.Parallelism, parent.Parallelism)
	i.RDMA = cmp.Or(i.RDMA, parent.RDMA)
	i.AcceleratorProduct = cmp.Or(i.AcceleratorProduct, parent.AcceleratorProduct)
	i.AcceleratorMemory = cmp.Or(i.AcceleratorMemory, parent.AcceleratorMemory)
	return i
}

// isDistributed reports whether the engine has parallelism flags and a router.
func (l *LLM) isDistributed() bool { return l.Engine == EngineVLLM || l.Engine == EngineSGLang }

func (l *LLM) defaultAccelerators(p component.PodSettings) int32 {
	if quantity, set := component.Merged(p.Resources.Requests, p.Resources.Limits)[p.AcceleratorName()]; set {
		return int32(min(quantity.Value(), component.MaxAccelerators))
	}
	if l.isDistributed() {
		return 1
	}
	return 0
}

// Numbered reports whether each instance is a workload of its own. Otherwise one Deployment holds them all.
func (l *LLM) Numbered(p Pool) bool { return *p.Pods > 1 || l.Disaggregated() || l.IsStatic() }

// InstanceName names the workload and the headless Service of a numbered instance.
func (p Pool) InstanceName(name string, index int32) string {
	if p.Role == RoleEngine {
		return fmt.Sprintf("%s-%d", name, index)
	}
	return fmt.Sprintf("%s-%s-%d", name, p.Role, index)
}

// Path is where the pool stands in the stack file, given where its component does.
func (p Pool) Path(llmPath string) string {
	if p.Role == RoleEngine {
		return llmPath
	}
	return document.Child(llmPath, p.Role)
}

// Hardware is a kind of processor that needs its own build of an engine.
type Hardware int

// The kinds of hardware.
const (
	OtherHardware Hardware = iota
	CPU
	NVIDIA
	AMD
	Ascend
)

// Hardware tells the vendor from the accelerator's resource name.
func (p Pool) Hardware() Hardware {
	switch vendor, _, _ := strings.Cut(string(p.AcceleratorName()), "/"); {
	case *p.Accelerators == 0 && len(p.Resources.Claims) > 0:
		return OtherHardware
	case *p.Accelerators == 0:
		return CPU
	case vendor == "nvidia.com":
		return NVIDIA
	case vendor == "amd.com":
		return AMD
	case vendor == "huawei.com":
		return Ascend
	default:
		return OtherHardware
	}
}

// engineImage returns "" where no one image fits, as when each chip generation has its own.
func engineImage(engine string, hardware Hardware) string {
	return map[string]map[Hardware]string{
		EngineVLLM: {
			CPU:    "vllm/vllm-openai-cpu:v0.33.0",
			NVIDIA: "vllm/vllm-openai:v0.33.0",
			AMD:    "vllm/vllm:v0.33.0-rocm",
			Ascend: "quay.io/ascend/vllm-ascend:v0.23.0",
		},
		EngineSGLang: {NVIDIA: "lmsysorg/sglang:v0.5.23"},
		EngineLlamaCPP: {
			CPU:    "ghcr.io/ggml-org/llama.cpp:server-b11960",
			NVIDIA: "ghcr.io/ggml-org/llama.cpp:server-cuda-b11960",
		},
	}[engine][hardware]
}
