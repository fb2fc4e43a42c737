// Package llm is the kind of component under the llms key: a language model on an inference engine, and its router.
package llm

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
)

// The engines.
const (
	EngineVLLM     = "vllm"
	EngineSGLang   = "sglang"
	EngineLlamaCPP = "llama.cpp"
	EngineCustom   = "custom"
)

// The roles of an LLM's pods.
const (
	// RoleEngine does both prefill and decode.
	RoleEngine  = "engine"
	RolePrefill = "prefill"
	RoleDecode  = "decode"
	RoleRouter  = "router"
)

// The ways in which a router finds instances.
const (
	DiscoveryLabel  = "label"
	DiscoveryStatic = "static"
)

// The ports that an LLM's pods open besides the one for requests.
const (
	NIXLPort          = 5600
	BootstrapPort     = 8998
	RouterMetricsPort = 29000
	SupervisorPort    = 29400
	RendezvousPort    = 29501
)

// protectedRouterPort is where a router listens, on loopback, while the check of the API key has its port.
const protectedRouterPort = 29100

const (
	defaultPort            = 8000
	defaultStartupTimeout  = 30 * time.Minute
	defaultShutdownTimeout = 2 * time.Minute
)

// LLM is a language model behind one Service.
type LLM struct {
	Instances          `json:",inline"`
	component.Exposure `json:",inline"`
	// Engine is vllm (the default), sglang, llama.cpp or custom.
	Engine string `json:"engine,omitempty"`
	// Model is a Hugging Face id or a path in the container. With weights on a volume it only names the model.
	Model string `json:"model,omitempty"`
	// ModelInfo is a folder on this machine with the model's config.json, or its .gguf file, relative to the stack file.
	// The check named model reads it instead of a hub.
	ModelInfo string `json:"modelInfo,omitempty"`
	// info is what ModelInfo held when the stack file was read.
	info *checkpoint.Files
	// ServedName is the model's name in the API, or a list of names. The default is model.
	ServedName ServedNames `json:"servedName,omitempty"`
	// APIKey is the Secret with the key that callers must send. Components that need the LLM get it as NAME_API_KEY.
	APIKey *Token `json:"apiKey,omitempty"`
	// Metrics makes every engine and router scrapeable: true, or {podMonitor: true}.
	Metrics *component.Metrics `json:"metrics,omitempty"`
	// Weights says where the model's files come from.
	Weights Weights `json:"weights,omitzero"`
	// Port is where the Service, the router and the engines listen. The default is 8000.
	Port *int32 `json:"port,omitempty"`
	// NodePort opens the Service on every node: a number, or "auto".
	NodePort *component.NodePort `json:"nodePort,omitempty"`
	// HealthPath answers 200 once the engine serves. The default is /health; for a custom engine, an open port.
	HealthPath string `json:"healthPath,omitempty"`
	// StartupTimeout is how long an instance may take to download and load the model. The default is 30m.
	StartupTimeout *metav1.Duration `json:"startupTimeout,omitempty"`
	// ShutdownTimeout is how long a stopping instance may take to finish its requests. The default is 2m.
	ShutdownTimeout *metav1.Duration `json:"shutdownTimeout,omitempty"`
	// Prefill instances read prompts. They inherit the component's settings.
	Prefill *Instances `json:"prefill,omitempty"`
	// Decode instances generate tokens. They inherit the component's settings.
	Decode *Instances `json:"decode,omitempty"`
	// Router is the engine's own router. Prefill and decode always have one.
	Router *Router `json:"router,omitempty"`
	// Autoscale leaves the number of one-pod, aggregated instances to a HorizontalPodAutoscaler.
	Autoscale *component.Autoscale `json:"autoscale,omitempty"`
	// Strategy is how an update replaces running instances. By default a new pod starts first where there is room.
	Strategy *Strategy `json:"strategy,omitempty"`
	// Verify has a deploy ask each new instance for an answer before it goes on: true, or {prompt, expect}.
	Verify *component.Verify `json:"verify,omitempty"`
	// Volcano schedules each instance as a gang.
	Volcano *Queue `json:"volcano,omitempty"`
	// Kueue admits each instance through a LocalQueue.
	Kueue *Queue `json:"kueue,omitempty"`
}

// Instances describes copies of an engine, each of which holds the whole model.
type Instances struct {
	component.PodSettings `json:",inline"`
	// Count is the number of instances. The default is 1.
	Count *int32 `json:"instances,omitempty"`
	// Pods is the number of pods that one instance spans. The default is 1.
	Pods *int32 `json:"pods,omitempty"`
	// Parallelism splits an instance over its accelerators. What is left out follows from pods and accelerators.
	Parallelism Parallelism `json:"parallelism,omitzero"`
	// RDMA gives each pod RDMA devices and the IPC_LOCK capability.
	RDMA *RDMA `json:"rdma,omitempty"`
	// AcceleratorProduct names the card, such as H100, for the check named model where no node's labels do. It selects no node.
	AcceleratorProduct string `json:"acceleratorProduct,omitempty"`
	// AcceleratorMemory is the memory of one such card, such as 80Gi, if it does not follow from the name.
	AcceleratorMemory string `json:"acceleratorMemory,omitempty"`
	// KVTransferConfig is JSON text that replaces the built-in value of vLLM's --kv-transfer-config.
	KVTransferConfig string `json:"kvTransferConfig,omitempty"`
}

// Weights come from the hub unless claim or hostPath is set.
type Weights struct {
	// Claim names a PersistentVolumeClaim that holds the weights. It is mounted read-only at /models.
	Claim string `json:"claim,omitempty"`
	// HostPath is a folder on every node that holds the weights. It is mounted read-only at /models.
	HostPath string `json:"hostPath,omitempty"`
	// Path is the model's folder, or its .gguf file, inside that volume.
	Path string `json:"path,omitempty"`
	// Token is the Secret with a Hugging Face token.
	Token *Token `json:"token,omitempty"`
	// Cache keeps downloads and compiled kernels from one pod to the next.
	Cache *Cache `json:"cache,omitempty"`
	// Prefetch downloads to the cache in a job that holds no accelerator, before any engine starts: true, or settings.
	Prefetch *Prefetch `json:"prefetch,omitempty"`
}

// OnVolume reports whether the weights are mounted rather than downloaded.
func (w Weights) OnVolume() bool { return w.Claim != "" || w.HostPath != "" }

// Token is an entry of a Secret.
type Token struct {
	// Secret is the Secret's name.
	Secret string `json:"secret"`
	// Key is the entry. The default is token.
	Key string `json:"key,omitempty"`
}

// Cache is a writable volume.
type Cache struct {
	// Claim names a PersistentVolumeClaim.
	Claim string `json:"claim,omitempty"`
	// HostPath is a folder on the node.
	HostPath string `json:"hostPath,omitempty"`
}

// RDMA names the cluster's RDMA devices, which have no standard name.
type RDMA struct {
	// Resource is the device plugin's resource, such as rdma/hca.
	Resource string `json:"resource"`
	// Count is the number of devices for each pod. The default is 1.
	Count *int32 `json:"count,omitempty"`
	// Networks is the value of Multus' k8s.v1.cni.cncf.io/networks annotation.
	Networks string `json:"networks,omitempty"`
}

// Queue is a queue of a batch scheduler.
type Queue struct {
	// Queue is its name.
	Queue string `json:"queue,omitempty"`
}

// Router spreads requests over the instances.
type Router struct {
	component.PodSettings `json:",inline"`
	// Replicas is the number of router pods. The default is 1.
	Replicas *int32 `json:"replicas,omitempty"`
	// Discovery is label (the default), which watches pods, or static, which needs no Role but restarts on scaling.
	Discovery string `json:"discovery,omitempty"`
}

// Endpoint is the address of the LLM's Service.
func (l *LLM) Endpoint(name, namespace string) string {
	return l.Address(name, namespace, *l.Port)
}

func (l *LLM) mainPort() component.MainPort {
	return component.MainPort{Name: component.HTTPPort, Number: *l.Port, NodePort: l.NodePort}
}

// Disaggregated reports whether prefill and decode run apart.
func (l *LLM) Disaggregated() bool { return l.Prefill != nil || l.Decode != nil }

// IsStatic reports whether there is a router that is given a list of instances.
func (l *LLM) IsStatic() bool { return l.Router != nil && l.Router.Discovery == DiscoveryStatic }

// SetDefaults leaves the roles' inheritance to Pools, so that a stored setting keeps the key it was typed under.
func (l *LLM) SetDefaults(defaults component.PodSettings) {
	l.PodSettings = l.Inherit(defaults)
	l.Verify = l.Verify.UnlessOff()
	l.Engine = cmp.Or(l.Engine, EngineVLLM)
	l.Port = cmp.Or(l.Port, new(int32(defaultPort)))
	l.Pods = cmp.Or(l.Pods, new(int32(1)))
	l.StartupTimeout = cmp.Or(l.StartupTimeout, &metav1.Duration{Duration: defaultStartupTimeout})
	l.ShutdownTimeout = cmp.Or(l.ShutdownTimeout, &metav1.Duration{Duration: defaultShutdownTimeout})
	if l.Engine != EngineCustom {
		l.HealthPath = cmp.Or(l.HealthPath, "/health")
	}
	for _, token := range []*Token{l.Weights.Token, l.APIKey} {
		if token != nil {
			token.Key = cmp.Or(token.Key, "token")
		}
	}
	l.Metrics = l.Metrics.UnlessOff()
	if prefetch := l.Weights.Prefetch; prefetch != nil && prefetch.off {
		l.Weights.Prefetch = nil
	}
	inherited := l.PodSettings
	inherited.Args = nil // A role's arguments add to these, and replace nothing.
	for _, role := range l.roles() {
		role.DropNeedlessEmptyLists(inherited)
		role.Count = cmp.Or(role.Count, new(int32(1)))
	}
	if l.Autoscale != nil {
		l.asServer().SetDefaults(component.PodSettings{})
	}
	if l.Disaggregated() {
		l.Router = cmp.Or(l.Router, &Router{})
	}
	if l.Router != nil {
		l.Router.setDefaults(defaults, l.PodSettings)
	}
}

// setDefaults takes from the engines only the few settings that are not about running a model.
func (r *Router) setDefaults(defaults, engines component.PodSettings) {
	defaults = defaults.WithoutProgram()
	defaults.Labels, defaults.Annotations = engines.Labels, engines.Annotations
	defaults.ImagePullSecrets, defaults.Tolerations = engines.ImagePullSecrets, engines.Tolerations
	// An account of the router's own means that it may list pods, which one meant for all components does not.
	defaults.ServiceAccount, defaults.Needs = "", nil
	r.PodSettings = r.Inherit(defaults)
	r.Replicas = cmp.Or(r.Replicas, new(int32(1)))
	r.Discovery = cmp.Or(r.Discovery, DiscoveryLabel)
}

// asServer lets an aggregated LLM share the autoscaling rules of models and apps.
func (l *LLM) asServer() *component.Server {
	return &component.Server{PodSettings: l.PodSettings, Replicas: l.Count, Autoscale: l.Autoscale}
}

// Counts lists the instances of each role, and the routers.
func (l *LLM) Counts() []component.Count {
	counts := []component.Count{{Key: "instances", Roles: []string{""}, Value: l.Count, Autoscaled: l.Autoscale != nil}}
	if l.Disaggregated() {
		counts = []component.Count{
			{Key: "prefill.instances", Roles: []string{RolePrefill}, Value: l.Prefill.Count},
			{Key: "decode.instances", Roles: []string{RoleDecode}, Value: l.Decode.Count},
		}
	}
	if l.Router != nil {
		counts = append(counts, component.Count{Key: "router.replicas", Roles: []string{RoleRouter}, Value: l.Router.Replicas})
	}
	return counts
}
