package llm

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// validateShape checks that the roles, the router and the engine go together.
func (l *LLM) validateShape(v *component.Validator, name, at string) {
	switch {
	case !l.Disaggregated():
	case l.Prefill == nil:
		v.Errorf(at+".prefill", "is required along with decode; write at least {instances: 1}")
	case l.Decode == nil:
		v.Errorf(at+".decode", "is required along with prefill; write at least {instances: 1}")
	}
	if l.Disaggregated() && l.Count != nil {
		v.Errorf(at+".instances", "does not go with prefill and decode; give each of them its own")
	}
	if l.KVTransferConfig != "" {
		v.Errorf(at+".kvTransferConfig", "belongs under prefill and decode; without them, pass the flag in args")
	}
	if l.Autoscale != nil {
		if l.Numbered(l.Pools()[0]) {
			v.Errorf(at+".autoscale", "works only for instances of one pod, without prefill, decode or static discovery")
		} else {
			v.Autoscale(at+".autoscale", l.asServer())
		}
	}
	if l.Router != nil {
		l.validateRouter(v, name, at)
	}
}

func (l *LLM) validateRouter(v *component.Validator, name, llmPath string) {
	if !l.isDistributed() {
		v.Errorf(llmPath+".engine", "%s has no router, so it takes no prefill, decode or router; use vllm or sglang, with your own image if need be", l.Engine)
		return
	}
	at, router := llmPath+".router", l.Router
	v.DerivedName(llmPath, l.longestPrefix(name)+"-"+RoleRouter, validation.DNS1035LabelMaxLength)
	v.Pod(at, &router.PodSettings)
	refuseNeeds(v, at, router.PodSettings)
	v.Between(at+".replicas", *router.Replicas, 0, component.MaxReplicas)
	v.OneOf(at+".discovery", router.Discovery, DiscoveryLabel, DiscoveryStatic)
	refuseOwnedFlags(v, at+".args", router.Args, routerFlags())
}

func (l *LLM) validatePool(v *component.Validator, name, llmPath string, p Pool) {
	at := p.Path(llmPath)
	if *p.Pods < 1 || *p.Pods > maxPods || *p.Accelerators < 0 || *p.Accelerators > component.MaxAccelerators {
		return // Reported where it was typed.
	}
	if l.Numbered(p) {
		limit := validation.DNS1035LabelMaxLength
		if *p.Pods > 1 {
			limit = component.MaxStatefulSetName
		}
		v.DerivedName(llmPath, p.InstanceName(l.longestPrefix(name), max(*p.Count-1, 0)), limit)
	}
	switch {
	case p.Image != "":
	case l.Engine == EngineCustom:
		v.Errorf(at+".image", "is required for a custom engine")
	case p.Hardware() == CPU:
		v.Errorf(at+".image", "is required: there is no default %s image for CPUs", l.Engine)
	default:
		v.Errorf(at+".image", "is required: there is no default %s image for this accelerator", l.Engine)
	}
	if p.own.KVTransferConfig != "" && p.Role != RoleEngine && l.Engine != EngineVLLM {
		v.Errorf(at+".kvTransferConfig", "is for vllm; pass --disaggregation-transfer-backend in args")
	}
	l.validateAccelerators(v, at, p)
	l.validateParallelism(v, llmPath, p)
	l.validateArgs(v, llmPath, p)
	if *p.Pods > 1 {
		l.validateGroup(v, at, p)
	}
}

func (l *LLM) validateAccelerators(v *component.Validator, at string, p Pool) {
	if !l.isDistributed() {
		return
	}
	name := string(p.AcceleratorName())
	if *p.Accelerators > 1 && (strings.HasPrefix(name, "nvidia.com/mig-") || strings.HasSuffix(name, ".shared")) {
		v.Errorf(at+".accelerators", "an engine cannot span several of %s, which are parts of a card; use 1, or whole cards", name)
	}
	// The default of one GPU would come on top of whatever else the pod asks for.
	devices := component.Merged(p.Resources.Requests, p.Resources.Limits)
	if _, counted := devices[p.AcceleratorName()]; counted || p.own.Accelerators != nil || l.Accelerators != nil {
		return
	}
	others := len(p.Resources.Claims) > 0
	for other := range devices {
		others = others || device.IsExtended(other)
	}
	if others {
		v.Errorf(at+".accelerators", "is required, since resources asks for a device other than %s; set it, and acceleratorResource if need be", name)
	}
}

func (l *LLM) validateArgs(v *component.Validator, llmPath string, p Pool) {
	if l.Engine == EngineCustom {
		v.Listens(p.Path(llmPath), &p.PodSettings, l.Exposure, *l.Port)
		return
	}
	owned := l.engineFlags(p)
	if l.Engine == EngineVLLM && *p.Pods > 1 {
		owned = append(owned, vllmGroupFlags())
	}
	refuseOwnedFlags(v, llmPath+".args", l.Args, owned)
	if p.Role != RoleEngine {
		refuseOwnedFlags(v, p.Path(llmPath)+".args", p.own.Args, owned)
	}
}

// validateGroup checks an instance of several pods.
func (l *LLM) validateGroup(v *component.Validator, at string, p Pool) {
	if l.Engine == EngineLlamaCPP {
		v.Errorf(at+".pods", "llama.cpp runs in one pod; add instances, or use vllm or sglang")
	}
	if l.Engine == EngineCustom && len(p.Command) == 0 {
		v.Errorf(at+".command", "is required with several pods, because a supervisor starts the engine in place of the image's entry point")
	}
	for key, probe := range probesOf(p.PodSettings) {
		if probe != nil && probe.ProbeHandler != (corev1.ProbeHandler{}) {
			v.Errorf(document.Child(at, key), "takes only timings with several pods, since only the first one serves; set healthPath instead")
		}
	}
}

func (l *LLM) validateAscendTransfer(v *component.Validator, at string) {
	pools := l.Pools()
	if len(pools) < 2 || pools[0].Hardware() != Ascend || pools[0].KVTransferConfig != "" {
		return
	}
	if prefill, decode := pools[0].Split.Tensor, pools[1].Split.Tensor; prefill < decode {
		v.Errorf(at+".decode.parallelism", "on Ascend, decode's tensor size (%d) cannot be above prefill's (%d); lower parallelism.tensor", decode, prefill)
	}
	v.Warnf(at, "prefill and decode with vLLM on Ascend is experimental: vllm-ascend does not document this router, and its pods need the node's /etc/hccn.conf under mounts")
}

// validateVLLMLimits refuses what vLLM would not start with, or would silently get wrong.
func (l *LLM) validateVLLMLimits(v *component.Validator, llmPath string, p Pool) {
	if l.Engine != EngineVLLM {
		return
	}
	if p.Role == RolePrefill && p.Split.Pipeline > 1 && p.KVTransferConfig == "" && p.Hardware() != Ascend {
		v.Errorf(p.Path(llmPath)+".parallelism", "NIXL hands over only the first stage of a pipeline, so decode would redo every prefill; "+
			"use tensor or data, or name a connector that can in kvTransferConfig")
	}
	refused := []ownedFlags{{key: "port", names: "--uds"}}
	if *p.Pods > 1 {
		refused = append(refused, vllmBalancingFlags())
	}
	refuseFlags(v, llmPath+".args", l.Args, refused)
	if p.Role != RoleEngine {
		refuseFlags(v, p.Path(llmPath)+".args", p.own.Args, refused)
	}
}
