package component

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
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
	ImagePullSecrets []SecretName `json:"imagePullSecrets,omitzero"`
	// Command replaces the image's entry point.
	Command []string `json:"command,omitzero"`
	// Args are the command's arguments.
	Args []string `json:"args,omitzero"`
	// Env maps variable names to text, or to a source such as {secret: name, key: token}.
	Env map[string]EnvValue `json:"env,omitempty"`
	// EnvFrom takes every entry of a Secret or ConfigMap as a variable.
	EnvFrom []corev1.EnvFromSource `json:"envFrom,omitzero"`
	// Resources are the main container's requests and limits.
	Resources Resources `json:"resources,omitzero"`
	// Accelerators is the number of GPUs or NPUs for each pod.
	Accelerators *int32 `json:"accelerators,omitempty"`
	// AcceleratorResource is their resource name. The default is nvidia.com/gpu.
	AcceleratorResource string `json:"acceleratorResource,omitempty"`
	// NodeSelector keeps pods to nodes with these labels.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations let pods onto tainted nodes.
	Tolerations []corev1.Toleration `json:"tolerations,omitzero"`
	// Labels go on the component's objects and pods.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations go on the component's objects and pods.
	Annotations map[string]string `json:"annotations,omitempty"`
	// ServiceAccount names an existing account. Pods get an API token only if it is set.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// Mounts are volumes for the main container.
	Mounts []Mount `json:"mounts,omitzero"`
	// Files maps a path in the main container to its text, or to {from: path} of a file or folder. A change restarts the pods.
	Files map[string]*File `json:"files,omitempty"`
	// SharedMemory is the size of /dev/shm. An LLM's default is 2Gi for one accelerator and 16Gi for more.
	SharedMemory *resource.Quantity `json:"sharedMemory,omitempty"`
	// DisruptionBudget limits how many of the pods a node's drain may take at once.
	DisruptionBudget *DisruptionBudget `json:"disruptionBudget,omitempty"`
	// StartupProbe is laid over the built-in probe, so it may give only timings.
	StartupProbe *corev1.Probe `json:"startupProbe,omitempty"`
	// ReadinessProbe is laid over the built-in probe, so it may give only timings.
	ReadinessProbe *corev1.Probe `json:"readinessProbe,omitempty"`
	// LivenessProbe is laid over the built-in probe, so it may give only timings.
	LivenessProbe *corev1.Probe `json:"livenessProbe,omitempty"`
	// Drain keeps a stopping pod serving until traffic has moved away.
	Drain Drain `json:"drain,omitzero"`
	// Needs names the components that must be ready first. Each one's address arrives as NAME_ENDPOINT.
	Needs []string `json:"needs,omitzero"`
	// PodTemplate is a strategic-merge patch for whatever has no key. A container without a name is the main one.
	PodTemplate Patches `json:"podTemplate,omitempty"`
}

// Resources are a container's, as Kubernetes spells them.
type Resources struct {
	Limits   corev1.ResourceList `json:"limits,omitempty"`
	Requests corev1.ResourceList `json:"requests,omitempty"`
	// Claims name the pod's resource claims that the container uses.
	Claims []corev1.ResourceClaim `json:"claims,omitzero"`
}

// Mount is a volume and where it appears. It has exactly one source.
type Mount struct {
	// MountPath is the absolute path in the container.
	MountPath string `json:"mountPath"`
	// SubPath mounts one file or folder of the volume.
	SubPath string `json:"subPath,omitempty"`
	// ReadOnly forbids writes.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Claim names a PersistentVolumeClaim: an existing one, or one under claims.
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

// EndpointVariable is the name under which a needed component's address arrives.
func EndpointVariable(component string) string { return variablePrefix(component) + "_ENDPOINT" }

// KeyVariable is the name under which a needed component's API key arrives.
func KeyVariable(component string) string { return variablePrefix(component) + "_API_KEY" }

func variablePrefix(component string) string {
	return strings.ToUpper(strings.ReplaceAll(component, "-", "_"))
}
