package motor

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const (
	labelApp       = "app"
	labelJobName   = "job-name"
	serviceAccount = "mindie-motor-controller"
)

func (r *renderer) podTemplate(w workload) corev1.PodTemplateSpec {
	grace := int64(0)
	if r.generation != June {
		grace = 5
	}
	pod := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels:      map[string]string{labelApp: w.app},
			Annotations: map[string]string{annotationSettings: w.settings},
		},
		Spec: corev1.PodSpec{
			TerminationGracePeriodSeconds: &grace,
			AutomountServiceAccountToken:  new(false),
			SecurityContext:               &corev1.PodSecurityContext{FSGroup: new(int64(1001))},
			Containers:                    []corev1.Container{r.container(w)},
		},
	}
	for _, m := range r.mountsOf(w.role) {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: m.name, VolumeSource: m.source})
		pod.Spec.Containers[0].VolumeMounts = append(pod.Spec.Containers[0].VolumeMounts,
			corev1.VolumeMount{Name: m.name, MountPath: m.path, ReadOnly: m.readOnly})
	}
	switch {
	case w.usesNPUs():
		r.shapeEnginePod(&pod, w)
	case w.isControl():
		r.shapeControlPod(&pod, w)
	case w.name == mfStore:
		pod.Spec.Containers[0].SecurityContext.SeccompProfile.Type = corev1.SeccompProfileTypeRuntimeDefault
	}
	if !w.usesNPUs() && w.name != coordinator {
		pod.Labels["deploy-name"] = w.app
	}
	if r.shortensLookups(w.role) {
		pod.Spec.DNSConfig = &corev1.PodDNSConfig{Options: []corev1.PodDNSConfigOption{{Name: "ndots", Value: new("2")}}}
	}
	pod.Labels = labels.Merge(labels.Merge(pod.Labels, r.releaseLabels(w.name)), w.labels)
	pod.Annotations = labels.Merge(pod.Annotations, w.annotations)
	pod.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, w.nodeSelector)
	return pod
}

func (r *renderer) container(w workload) corev1.Container {
	return corev1.Container{
		Name:            w.app,
		Image:           w.image,
		ImagePullPolicy: corev1.PullIfNotPresent,
		Command:         []string{"/bin/bash", "-c", "source " + configMapPath + "/boot.sh;"},
		Env:             r.envOf(w),
		Resources:       corev1.ResourceRequirements{Requests: compute("4", "2Gi"), Limits: compute("8", "4Gi")},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeUnconfined},
		},
	}
}

func compute(cpu, memory string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
}

func (c *Config) shortensLookups(r *role) bool {
	if c.generation == June || c.hardware.family == a2 {
		return false
	}
	return isEngine(r.name) || r.isControl() || r.name == allInOne && c.hardware.family == a5
}

func (r *renderer) shapeControlPod(pod *corev1.PodTemplateSpec, w workload) {
	container := &pod.Spec.Containers[0]
	failures := int32(5)
	if w.name == controller {
		pod.Spec.ServiceAccountName, pod.Spec.AutomountServiceAccountToken = serviceAccount, nil
		if r.mode == modeSet {
			failures = 0
		}
	} else {
		container.Resources = corev1.ResourceRequirements{Requests: compute("16", "4Gi"), Limits: compute("64", "8Gi")}
		if r.generation != June {
			container.Resources.Limits = compute("64", "128Gi")
		}
	}
	container.StartupProbe = probe(10, 0, 100, "startup")
	container.ReadinessProbe = probe(10, 30, failures, "readiness")
	container.LivenessProbe = probe(10, 30, failures, "liveness")

	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{
			Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(30)),
		})
	}
	if r.mode == modeMulti {
		sameApp := metav1.LabelSelectorRequirement{Key: labelApp, Operator: metav1.LabelSelectorOpIn, Values: []string{w.app}}
		pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{
				LabelSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{sameApp}},
				TopologyKey:   corev1.LabelHostname,
			}},
		}}
	}
}

// probe runs Motor's probe script once with each of the argument strings.
func probe(period, timeout, failures int32, arguments ...string) *corev1.Probe {
	calls := make([]string, len(arguments))
	for i, argument := range arguments {
		calls[i] = fmt.Sprintf("$CONFIGMAP_PATH/probe.sh %s", argument)
	}
	return &corev1.Probe{
		ProbeHandler:     corev1.ProbeHandler{Exec: bash(strings.Join(calls, " && "))},
		PeriodSeconds:    period,
		TimeoutSeconds:   timeout,
		FailureThreshold: failures,
	}
}

func bash(command string) *corev1.ExecAction {
	return &corev1.ExecAction{Command: []string{"bash", "-c", command}}
}
