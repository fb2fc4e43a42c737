package component

import (
	"path"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

const maxDrainSeconds = 3600

// Pod checks the settings that all components share. Whether an image is required is up to the kind.
func (v *Validator) Pod(at string, p *PodSettings) {
	if strings.ContainsFunc(p.Image, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII || r == ',' || r == '$' }) {
		v.Errorf(at+".image", "%q is not an image reference such as registry.example/web:1.4", p.Image)
	} else if fault := ImageFault(p.Image); fault != "" {
		v.Errorf(at+".image", "%q can never be pulled: %s", p.Image, fault)
	}
	if p.ImagePullPolicy != "" {
		v.OneOf(at+".imagePullPolicy", string(p.ImagePullPolicy), "Always", "IfNotPresent", "Never")
	}
	for i, secret := range p.ImagePullSecrets {
		if secret.Name == "" {
			v.Errorf(document.Item(at+".imagePullSecrets", i), "must name a Secret")
		}
		v.ObjectName(document.Item(at+".imagePullSecrets", i), secret.Name)
	}
	v.ObjectName(at+".serviceAccount", p.ServiceAccount)
	for name, value := range p.Env {
		v.Env(at+".env."+name, name, value)
	}
	for i, source := range p.EnvFrom {
		if countSet(source.SecretRef != nil, source.ConfigMapRef != nil) != 1 {
			v.Errorf(document.Item(at+".envFrom", i), "needs exactly one of secretRef and configMapRef")
		}
	}
	v.resources(at, p)
	v.Metadata(at, p)
	for i, toleration := range p.Tolerations {
		v.toleration(document.Item(at+".tolerations", i), toleration)
	}
	for i, mount := range p.Mounts {
		v.mount(document.Item(at+".mounts", i), mount)
	}
	v.files(at, p)
	v.Size(at+".sharedMemory", p.SharedMemory)
	if p.DisruptionBudget != nil {
		v.disruptionBudget(at+".disruptionBudget", p.DisruptionBudget)
	}
	v.probe(at+".startupProbe", p.StartupProbe)
	v.probe(at+".readinessProbe", p.ReadinessProbe)
	v.probe(at+".livenessProbe", p.LivenessProbe)
	if p.Drain.Seconds != nil {
		v.Between(at+".drain.seconds", *p.Drain.Seconds, 0, maxDrainSeconds)
	}
	if p.Drain.Method != "" {
		v.OneOf(at+".drain.method", p.Drain.Method, DrainExec, DrainKubelet)
	}
}

// Env checks one variable. It never quotes a value, which may be a secret.
func (v *Validator) Env(at, name string, e EnvValue) {
	if len(validation.IsEnvVarName(name)) > 0 {
		v.Errorf(at, "is not a valid variable name: use letters, digits, \"_\", \"-\" and \".\", and no digit first")
	}
	keyed := e.Secret != "" || e.ConfigMap != ""
	switch {
	case countSet(e.Value != "", e.Secret != "", e.ConfigMap != "", e.Field != "", e.Expand != "") > 1:
		v.Errorf(at, "takes only one of value, secret, configMap, field and expand")
	case keyed && e.Key == "":
		v.Errorf(at+".key", "is required: it says which entry holds the value")
	case !keyed && (e.Key != "" || e.Optional) && !v.Faulty[at+".secret"] && !v.Faulty[at+".configMap"]:
		v.Errorf(at, "key and optional need a secret or a configMap")
	case keyed && len(validation.IsConfigMapKey(e.Key)) > 0:
		v.Errorf(at+".key", "is not a valid key: use letters, digits, \"-\", \"_\" and \".\"")
	case strings.ContainsRune(e.Value+e.Expand, 0):
		v.Errorf(at, "a variable cannot hold a NUL character")
	}
	v.ObjectName(at+".secret", e.Secret)
	v.ObjectName(at+".configMap", e.ConfigMap)
	if e.Field != "" && !strings.HasPrefix(e.Field, "metadata.labels['") && !strings.HasPrefix(e.Field, "metadata.annotations['") {
		v.OneOf(at+".field", e.Field, "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
			"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	}
}

// IsDeviceName reports whether a device plugin could offer a resource of this name.
func IsDeviceName(name string) bool {
	return device.IsExtended(corev1.ResourceName(name)) && len(validation.IsQualifiedName(name)) == 0
}

func (v *Validator) resources(at string, p *PodSettings) {
	if p.AcceleratorResource != "" && !IsDeviceName(p.AcceleratorResource) {
		v.Errorf(at+".acceleratorResource", "%q is not a device's resource name, such as %s or huawei.com/Ascend910", p.AcceleratorResource, DefaultAcceleratorResource)
	}
	if p.Accelerators != nil {
		v.Between(at+".accelerators", *p.Accelerators, 0, MaxAccelerators)
	}
	builtIn := []string{"cpu", "memory", "ephemeral-storage"}
	for key, list := range map[string]corev1.ResourceList{"requests": p.Resources.Requests, "limits": p.Resources.Limits} {
		for name, quantity := range list {
			entry := at + ".resources." + key + "." + string(name)
			hasPrefix := strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
			switch {
			case slices.Contains([]string{"gpu", "gpus", "npu"}, string(name)):
				v.Errorf(entry, "unknown resource; set accelerators on the component, or write the full name, such as %s", DefaultAcceleratorResource)
			case device.IsExtended(name) && quantity.MilliValue()%1000 != 0:
				v.Errorf(entry, "must be a whole number, since pods cannot share a device")
			case !hasPrefix && !slices.Contains(builtIn, string(name)):
				v.Errorf(entry, "unknown resource%s", document.Hint(string(name), builtIn))
			case quantity.Sign() < 0:
				v.Errorf(entry, "cannot be negative")
			case name == corev1.ResourceMemory && LacksUnit(quantity):
				v.Errorf(entry, "%s is less than a megabyte; write the unit, as in 512Mi (m means thousandths of a byte)", &quantity)
			case name == p.AcceleratorName() && p.Accelerators != nil && quantity.CmpInt64(int64(*p.Accelerators)) != 0:
				v.Errorf(entry, "is %s, but accelerators is %d; keep only accelerators", &quantity, *p.Accelerators)
			}
		}
	}
	for name, request := range p.Resources.Requests {
		if limit, limited := p.Resources.Limits[name]; limited && request.Cmp(limit) > 0 {
			v.Errorf(at+".resources.requests."+string(name), "the request of %s is above the limit of %s", &request, &limit)
		}
	}
}

// Metadata checks labels, annotations and the node selector.
func (v *Validator) Metadata(at string, p *PodSettings) {
	reserved := []string{bundle.LabelManagedBy, bundle.LabelPartOf, bundle.LabelInstance, bundle.LabelComponent, bundle.LabelCopy}
	for key, value := range p.Labels {
		if slices.Contains(reserved, key) || strings.HasPrefix(key, bundle.KeyPrefix) {
			v.Errorf(at+".labels."+key, "this label is set by mlplat, which finds its objects by it; use another key")
		}
		v.qualifiedName(at+".labels."+key, key)
		v.LabelValue(at+".labels."+key, value)
	}
	for key := range p.Annotations {
		if strings.HasPrefix(key, bundle.KeyPrefix) {
			v.Errorf(at+".annotations."+key, "keys that start with %s are set by mlplat; use another key", bundle.KeyPrefix)
		}
		v.qualifiedName(at+".annotations."+key, strings.ToLower(key))
	}
	for key, value := range p.NodeSelector {
		v.qualifiedName(at+".nodeSelector."+key, key)
		v.LabelValue(at+".nodeSelector."+key, value)
	}
}

func (v *Validator) toleration(at string, t corev1.Toleration) {
	if t.Operator != "" {
		v.OneOf(at+".operator", string(t.Operator), "Equal", "Exists", "Lt", "Gt")
	}
	if t.Effect != "" {
		v.OneOf(at+".effect", string(t.Effect), "NoSchedule", "PreferNoSchedule", "NoExecute")
	}
}

func (v *Validator) mount(at string, m Mount) {
	if !path.IsAbs(m.MountPath) {
		v.Errorf(at+".mountPath", "must be an absolute path, such as /data")
	}
	if countSet(m.Claim != "", m.Secret != "", m.ConfigMap != "", m.HostPath != "", m.EmptyDir != nil) != 1 {
		v.Errorf(at, "needs exactly one of claim, secret, configMap, hostPath and emptyDir: {}")
	}
	if m.HostPath != "" && !path.IsAbs(m.HostPath) {
		v.Errorf(at+".hostPath", "must be an absolute path on the node")
	}
	if path.IsAbs(m.SubPath) || slices.Contains(strings.Split(m.SubPath, "/"), "..") {
		v.Errorf(at+".subPath", "must be a relative path inside the volume")
	}
	v.ObjectName(at+".claim", m.Claim)
	v.ObjectName(at+".secret", m.Secret)
	v.ObjectName(at+".configMap", m.ConfigMap)
}

func (v *Validator) probe(at string, p *corev1.Probe) {
	if p == nil {
		return
	}
	if countSet(p.Exec != nil, p.HTTPGet != nil, p.TCPSocket != nil, p.GRPC != nil) > 1 {
		v.Errorf(at, "takes only one of httpGet, tcpSocket, grpc and exec")
	}
	const day = 24 * 60 * 60
	v.Between(at+".initialDelaySeconds", p.InitialDelaySeconds, 0, day)
	v.Between(at+".periodSeconds", p.PeriodSeconds, 0, day)
	v.Between(at+".timeoutSeconds", p.TimeoutSeconds, 0, day)
	v.Between(at+".successThreshold", p.SuccessThreshold, 0, day)
	v.Between(at+".failureThreshold", p.FailureThreshold, 0, day)
}

func countSet(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(set bool) bool { return !set }))
}

// LacksUnit reports whether a number of bytes is so small that its unit must have been forgotten.
func LacksUnit(bytes resource.Quantity) bool { return bytes.Sign() > 0 && bytes.CmpInt64(1<<20) < 0 }

// ImageFault finds the slips that the API server accepts and every kubelet refuses.
func ImageFault(image string) string {
	path := image
	if _, afterRegistry, found := strings.Cut(image, "/"); found {
		path = afterRegistry
	}
	if end := strings.IndexAny(path, ":@"); end >= 0 {
		path = path[:end]
	}
	switch {
	case image == "":
		return ""
	case strings.Contains(image, "://"):
		return "drop the scheme, as in registry.example/web:1.4"
	case strings.HasSuffix(image, ":") || strings.HasSuffix(image, "@"):
		return "its tag or digest is empty"
	case strings.HasPrefix(image, "/") || slices.Contains(strings.Split(path, "/"), ""):
		return "a part of its name is empty"
	case path != strings.ToLower(path):
		return "its name must be in lower case"
	default:
		return ""
	}
}
