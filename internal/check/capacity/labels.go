package capacity

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
)

// explainLabels names a label that the pod requires and that no node has. The cause is empty if there is none.
func (c *cluster) explainLabels(spec *corev1.PodSpec) (cause, fix string) {
	for _, wanted := range requiredLabels(spec) {
		values := c.valuesOf(wanted.key)
		if slices.ContainsFunc(wanted.values, func(value string) bool { return values[value] > 0 }) {
			continue
		}
		cause = fmt.Sprintf("no node has the label %s=%s, which the %s asks for", wanted.key, strings.Join(wanted.values, " or "), wanted.setting)
		if len(values) > 0 {
			return fmt.Sprintf("%s; the nodes have %s=%s", cause, wanted.key, phrase.Enumerate(byCount(values))), "use one of those values in the " + wanted.setting
		}
		cause += "; no node has that key at all"
		if similar := c.similarKey(wanted.key); similar != "" {
			return cause, fmt.Sprintf("did you mean %s? The nodes have it as %s", similar, phrase.Enumerate(byCount(c.valuesOf(similar))))
		}
		return cause, "use a label that 'kubectl get nodes --show-labels' lists"
	}
	return "", ""
}

// requiredLabel is a label that a node must have, with one of these values.
type requiredLabel struct {
	setting, key string
	values       []string
}

func requiredLabels(spec *corev1.PodSpec) []requiredLabel {
	var required []requiredLabel
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		required = append(required, requiredLabel{"nodeSelector", key, []string{spec.NodeSelector[key]}})
	}
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return required
	}
	// Several terms are alternatives, so none of them is required.
	if selector := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; selector != nil && len(selector.NodeSelectorTerms) == 1 {
		for _, expression := range selector.NodeSelectorTerms[0].MatchExpressions {
			if expression.Operator == corev1.NodeSelectorOpIn {
				required = append(required, requiredLabel{"node affinity", expression.Key, expression.Values})
			}
		}
	}
	return required
}

// valuesOf counts the nodes by their value of a label.
func (c *cluster) valuesOf(key string) map[string]int {
	values := map[string]int{}
	for _, node := range c.nodes {
		if value, labelled := node.Labels[key]; labelled {
			values[value]++
		}
	}
	return values
}

// similarKey finds a node label that differs by a typo, or by its prefix.
func (c *cluster) similarKey(key string) string {
	seen := map[string]int{}
	for _, node := range c.nodes {
		for other := range node.Labels {
			seen[other]++
		}
	}
	keys := byCount(seen)
	if i := slices.IndexFunc(keys, func(other string) bool { return strings.HasSuffix(other, "/"+key) }); i >= 0 {
		return keys[i]
	}
	return document.Suggest(key, keys)
}
