package preflight

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// nodeFilter is the rules that keep a pod off a node however empty it is.
// Its exported fields are all that it depends on, so their JSON identifies it.
type nodeFilter struct {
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

func newNodeFilter(pod *corev1.Pod, volumes []*corev1.PersistentVolume) *nodeFilter {
	spec := &pod.Spec
	f := &nodeFilter{NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, required: nodeaffinity.GetRequiredNodeAffinity(pod)}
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
	for _, term := range requiredAffinity(spec) {
		f.TopologyKeys = append(f.TopologyKeys, term.TopologyKey)
	}
	return f
}

// objection says why the pod cannot go on the node, to follow a number of nodes. It is empty if it can.
func (f *nodeFilter) objection(node stats.Node) string {
	object := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}}
	// A selector that does not parse is the admission check's to report.
	if matches, err := f.required.Match(object); !matches && err == nil {
		return "outside the nodeSelector or node affinity"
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

func (f *nodeFilter) tolerates(taint corev1.Taint) bool {
	return scheduling.TolerationsTolerateTaint(klog.Logger{}, f.Tolerations, &taint, true)
}

// podTerm is a required affinity or anti-affinity to pods of the release's namespace.
type podTerm struct {
	selector    labels.Selector
	topologyKey string
}

func (t podTerm) matches(podLabels map[string]string) bool {
	return t.selector.Matches(labels.Set(podLabels))
}

func requiredAffinity(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	return ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution
}

// antiAffinityOf leaves out the terms that it cannot follow, which can only make more room.
func antiAffinityOf(spec *corev1.PodSpec, namespace string) []podTerm {
	if spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	var terms []podTerm
	for _, term := range spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		everywhere := term.NamespaceSelector != nil && term.NamespaceSelector.Size() == 0
		if parsed, ok := parseTerm(term); ok && (isLocal(term) || everywhere || slices.Contains(term.Namespaces, namespace)) {
			terms = append(terms, parsed)
		}
	}
	return terms
}

func isLocal(term corev1.PodAffinityTerm) bool {
	return len(term.Namespaces) == 0 && term.NamespaceSelector == nil
}

// parseTerm declines terms that depend on labels which only the controller will know.
func parseTerm(term corev1.PodAffinityTerm) (podTerm, bool) {
	selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
	return podTerm{selector: selector, topologyKey: term.TopologyKey}, err == nil && len(term.MatchLabelKeys)+len(term.MismatchLabelKeys) == 0
}

const hostPortPrefix = "host port "

// requestsOf adds to a pod's requests its slot on the node and its host ports, of which a node has one each.
func requestsOf(footprint stats.Footprint) stats.Resources {
	requests := stats.Resources{corev1.ResourcePods: 1}
	requests.Add(footprint.Requests)
	for _, port := range footprint.HostPorts {
		if name, exclusive := hostPortResource(port); exclusive {
			requests[name] = 1
		}
	}
	return requests
}

// hostPortResource names a host port. One that is bound to a single address leaves the others free.
func hostPortResource(port corev1.ContainerPort) (name corev1.ResourceName, exclusive bool) {
	name = corev1.ResourceName(fmt.Sprint(hostPortPrefix, port.HostPort))
	if port.Protocol != "" && port.Protocol != corev1.ProtocolTCP {
		name += corev1.ResourceName(" " + port.Protocol)
	}
	return name, port.HostIP == "" || port.HostIP == "0.0.0.0"
}
