// Package nodefilter has the scheduler's rules for which nodes can take a pod.
package nodefilter

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// Filter is the rules that keep a pod off a node however empty it is.
// Its exported fields are all that it depends on, so their JSON identifies it.
type Filter struct {
	NodeName     string
	NodeSelector map[string]string
	NodeAffinity *corev1.NodeSelector
	Tolerations  []corev1.Toleration
	// Reach has the node affinity of each volume, and TopologyKeys the labels that a node must have.
	Reach        []*corev1.NodeSelector
	TopologyKeys []string

	required nodeaffinity.RequiredNodeAffinity
	reach    []*nodeaffinity.LazyErrorNodeSelector
}

// New returns the filter of a pod that mounts these volumes.
func New(pod *corev1.Pod, volumes []*corev1.PersistentVolume) *Filter {
	spec := &pod.Spec
	f := &Filter{
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, required: nodeaffinity.GetRequiredNodeAffinity(pod),
	}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		f.NodeAffinity = spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	for _, volume := range volumes {
		if affinity := volume.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
			f.Reach, f.reach = append(f.Reach, affinity.Required), append(f.reach, nodeaffinity.NewLazyErrorNodeSelector(affinity.Required))
		}
	}
	for _, constraint := range spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			f.TopologyKeys = append(f.TopologyKeys, constraint.TopologyKey)
		}
	}
	for _, term := range RequiredAffinity(spec) {
		f.TopologyKeys = append(f.TopologyKeys, term.TopologyKey)
	}
	return f
}

// Objection says why the pod cannot go on the node, to follow a number of nodes. It is empty if it can.
func (f *Filter) Objection(node stats.Node) string {
	object := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}}
	// A selector that does not parse is the admission check's to report.
	if matches, err := f.required.Match(object); !matches && err == nil {
		return f.mismatch(node)
	}
	for _, reach := range f.reach {
		if matches, err := reach.Match(object); !matches && err == nil {
			return "out of reach of a volume"
		}
	}
	if f.NodeName != "" {
		// Such a pod bypasses the scheduler.
		if f.NodeName != node.Name {
			return "not the nodeName"
		}
		return ""
	}
	for _, key := range f.TopologyKeys {
		if _, labelled := node.Labels[key]; !labelled {
			return "without the label " + key
		}
	}
	if node.Cordoned && !f.tolerates(corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) {
		return "cordoned"
	}
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !f.tolerates(taint) {
			return "tainted " + taint.ToString()
		}
	}
	return ""
}

// mismatch names the first label of the nodeSelector that a node lacks.
func (f *Filter) mismatch(node stats.Node) string {
	for _, key := range slices.Sorted(maps.Keys(f.NodeSelector)) {
		if value, labelled := node.Labels[key]; !labelled || value != f.NodeSelector[key] {
			return "without the label " + key + "=" + f.NodeSelector[key]
		}
	}
	return "outside the node affinity"
}

func (f *Filter) tolerates(taint corev1.Taint) bool {
	return scheduling.TolerationsTolerateTaint(klog.Logger{}, f.Tolerations, &taint, true)
}
