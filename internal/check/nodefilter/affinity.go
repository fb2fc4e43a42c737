package nodefilter

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// PodTerm is a required affinity or anti-affinity to pods of the release's namespace.
type PodTerm struct {
	selector    labels.Selector
	TopologyKey string
}

// Matches reports whether the term is about a pod with these labels.
func (t PodTerm) Matches(podLabels map[string]string) bool {
	return t.selector.Matches(labels.Set(podLabels))
}

// RequiredAffinity returns a pod's required affinity to other pods.
func RequiredAffinity(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	return ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution
}

// AntiAffinityOf leaves out the terms that it cannot follow, which can only make more room.
func AntiAffinityOf(spec *corev1.PodSpec, namespace string) []PodTerm {
	if spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	var terms []PodTerm
	for _, term := range spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		everywhere := term.NamespaceSelector != nil && term.NamespaceSelector.Size() == 0
		if parsed, ok := ParseTerm(term); ok && (IsLocal(term) || everywhere || slices.Contains(term.Namespaces, namespace)) {
			terms = append(terms, parsed)
		}
	}
	return terms
}

// IsLocal reports whether a term is about the pod's own namespace only.
func IsLocal(term corev1.PodAffinityTerm) bool {
	return len(term.Namespaces) == 0 && term.NamespaceSelector == nil
}

// ParseTerm declines terms that depend on labels which only the controller will know.
func ParseTerm(term corev1.PodAffinityTerm) (PodTerm, bool) {
	selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
	return PodTerm{selector: selector, TopologyKey: term.TopologyKey}, err == nil && len(term.MatchLabelKeys)+len(term.MismatchLabelKeys) == 0
}
