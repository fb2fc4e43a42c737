package component

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/device"
)

// DefaultAcceleratorResource is what accelerators counts unless acceleratorResource says otherwise.
const DefaultAcceleratorResource = "nvidia.com/gpu"

// The ways in which a stopping pod can wait.
const (
	DrainExec    = "exec"
	DrainKubelet = "kubelet"
)

// PodSettings are the keys that every component, and defaults, takes.
type PodSettings struct {
	// Image is the main container's image.
	Image string `json:"image,omitempty"`
	// ImagePullPolicy is Always, IfNotPresent or Never.
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`
	// ImagePullSecrets name the Secrets that hold registry credentials.
	ImagePullSecrets []SecretName `json:"imagePullSecrets,omitempty"`
	// Command replaces the image's entry point.
	Command []string `json:"command,omitempty"`
	// Args are the command's arguments.
	Args []string `json:"args,omitempty"`
	// Env maps variable names to text, or to a source such as {secret: name, key: token}.
	Env map[string]EnvValue `json:"env,omitempty"`
	// EnvFrom takes every entry of a Secret or ConfigMap as a variable.
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitempty"`
	// Resources are the main container's requests and limits.
	Resources corev1.ResourceRequirements `json:"resources,omitzero"`
	// Accelerators is the number of GPUs or NPUs for each pod.
	Accelerators *int32 `json:"accelerators,omitempty"`
	// AcceleratorResource is their resource name. The default is nvidia.com/gpu.
	AcceleratorResource string `json:"acceleratorResource,omitempty"`
	// NodeSelector keeps pods to nodes with these labels.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations let pods onto tainted nodes.
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	// Labels go on the component's objects and pods.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations go on the component's objects and pods.
	Annotations map[string]string `json:"annotations,omitempty"`
	// ServiceAccount names an existing account. Pods get an API token only if it is set.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// Mounts are volumes for the main container.
	Mounts []Mount `json:"mounts,omitempty"`
	// StartupProbe is laid over the built-in probe, so it may give only timings.
	StartupProbe *corev1.Probe `json:"startupProbe,omitempty"`
	// ReadinessProbe is laid over the built-in probe, so it may give only timings.
	ReadinessProbe *corev1.Probe `json:"readinessProbe,omitempty"`
	// LivenessProbe is laid over the built-in probe, so it may give only timings.
	LivenessProbe *corev1.Probe `json:"livenessProbe,omitempty"`
	// Drain keeps a stopping pod serving until traffic has moved away.
	Drain Drain `json:"drain,omitzero"`
	// Needs names the components that must be ready first. Each one's address arrives as NAME_ENDPOINT.
	Needs []string `json:"needs,omitempty"`
	// PodTemplate is a strategic-merge patch for whatever has no key. A container without a name is the main one.
	PodTemplate Patches `json:"podTemplate,omitempty"`
}

// Mount is a volume and where it appears. It has exactly one source.
type Mount struct {
	// MountPath is the absolute path in the container.
	MountPath string `json:"mountPath"`
	// SubPath mounts one file or folder of the volume.
	SubPath string `json:"subPath,omitempty"`
	// ReadOnly forbids writes.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Claim names an existing PersistentVolumeClaim.
	Claim string `json:"claim,omitempty"`
	// Secret names a Secret.
	Secret string `json:"secret,omitempty"`
	// ConfigMap names a ConfigMap.
	ConfigMap string `json:"configMap,omitempty"`
	// HostPath is a path on the node.
	HostPath string `json:"hostPath,omitempty"`
	// EmptyDir is scratch space: {} or, for example, {medium: Memory}.
	EmptyDir *corev1.EmptyDirVolumeSource `json:"emptyDir,omitempty"`
}

// Drain is the pause between a pod's removal from its Service and its SIGTERM.
type Drain struct {
	// Seconds is the length of the pause. Zero turns it off.
	Seconds *int32 `json:"seconds,omitempty"`
	// Method is exec (the default), which runs the image's sleep, or kubelet, which needs Kubernetes 1.30.
	Method string `json:"method,omitempty" jsonschema:"enum=exec,enum=kubelet"`
}

// Dependencies names the components that must be ready first.
func (p PodSettings) Dependencies() []string { return p.Needs }

// AcceleratorName is the resource that Accelerators counts.
func (p PodSettings) AcceleratorName() corev1.ResourceName {
	return corev1.ResourceName(cmp.Or(p.AcceleratorResource, DefaultAcceleratorResource))
}

// Inherit fills in what p leaves unset from parent. Maps merge by key; a list, even an empty one, replaces.
func (p PodSettings) Inherit(parent PodSettings) PodSettings {
	return PodSettings{
		Image:            cmp.Or(p.Image, parent.Image),
		ImagePullPolicy:  cmp.Or(p.ImagePullPolicy, parent.ImagePullPolicy),
		ImagePullSecrets: listOr(p.ImagePullSecrets, parent.ImagePullSecrets),
		Command:          listOr(p.Command, parent.Command),
		Args:             listOr(p.Args, parent.Args),
		Env:              Merged(parent.Env, p.Env),
		EnvFrom:          listOr(p.EnvFrom, parent.EnvFrom),
		Resources: corev1.ResourceRequirements{
			Requests: Merged(parent.Resources.Requests, p.Resources.Requests),
			Limits:   Merged(parent.Resources.Limits, p.Resources.Limits),
			Claims:   listOr(p.Resources.Claims, parent.Resources.Claims),
		},
		Accelerators:        cmp.Or(p.Accelerators, parent.Accelerators),
		AcceleratorResource: cmp.Or(p.AcceleratorResource, parent.AcceleratorResource),
		NodeSelector:        Merged(parent.NodeSelector, p.NodeSelector),
		Tolerations:         listOr(p.Tolerations, parent.Tolerations),
		Labels:              Merged(parent.Labels, p.Labels),
		Annotations:         Merged(parent.Annotations, p.Annotations),
		ServiceAccount:      cmp.Or(p.ServiceAccount, parent.ServiceAccount),
		Mounts:              listOr(p.Mounts, parent.Mounts),
		StartupProbe:        MergedProbe(parent.StartupProbe, p.StartupProbe),
		ReadinessProbe:      MergedProbe(parent.ReadinessProbe, p.ReadinessProbe),
		LivenessProbe:       MergedProbe(parent.LivenessProbe, p.LivenessProbe),
		Drain: Drain{
			Seconds: cmp.Or(p.Drain.Seconds, parent.Drain.Seconds),
			Method:  cmp.Or(p.Drain.Method, parent.Drain.Method),
		},
		Needs:       listOr(p.Needs, parent.Needs),
		PodTemplate: slices.Concat(parent.PodTemplate, p.PodTemplate),
	}
}

// WithoutProgram drops the settings that describe the user's own program,
// for pods that run another one: Kafka, routers, exporters and UIs.
func (p PodSettings) WithoutProgram() PodSettings {
	p.Image, p.Command, p.Args, p.Accelerators = "", nil, nil, nil
	p.StartupProbe, p.ReadinessProbe, p.LivenessProbe = nil, nil, nil
	p.Resources = *p.Resources.DeepCopy()
	for _, list := range []corev1.ResourceList{p.Resources.Requests, p.Resources.Limits} {
		for name := range list {
			if device.IsExtended(name) {
				delete(list, name)
			}
		}
	}
	return p
}

// Merged returns a new map in which later layers win, or nil if all are empty.
func Merged[M ~map[K]V, K comparable, V any](layers ...M) M {
	merged := M{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	if len(merged) == 0 {
		return nil
	}
	return merged
}

// MergedProbe returns a new probe with the handler and each timing of top, where it has one, else of base.
func MergedProbe(base, top *corev1.Probe) *corev1.Probe {
	if base == nil || top == nil {
		return cmp.Or(top, base).DeepCopy()
	}
	merged := corev1.Probe{
		ProbeHandler:                  cmp.Or(top.ProbeHandler, base.ProbeHandler),
		InitialDelaySeconds:           cmp.Or(top.InitialDelaySeconds, base.InitialDelaySeconds),
		TimeoutSeconds:                cmp.Or(top.TimeoutSeconds, base.TimeoutSeconds),
		PeriodSeconds:                 cmp.Or(top.PeriodSeconds, base.PeriodSeconds),
		SuccessThreshold:              cmp.Or(top.SuccessThreshold, base.SuccessThreshold),
		FailureThreshold:              cmp.Or(top.FailureThreshold, base.FailureThreshold),
		TerminationGracePeriodSeconds: cmp.Or(top.TerminationGracePeriodSeconds, base.TerminationGracePeriodSeconds),
	}
	return merged.DeepCopy()
}

// EndpointVariable is the name under which a needed component's address arrives.
func EndpointVariable(component string) string {
	return strings.ToUpper(strings.ReplaceAll(component, "-", "_")) + "_ENDPOINT"
}

func listOr[T any](own, inherited []T) []T {
	if own != nil {
		return own
	}
	return slices.Clone(inherited)
}
