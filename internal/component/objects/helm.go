package objects

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// hooksOf lists the events at which Helm would make an object. An ordinary one has none.
func hooksOf(manifest *unstructured.Unstructured) []string {
	return strings.Fields(strings.ReplaceAll(manifest.GetAnnotations()["helm.sh/hook"], ",", " "))
}

// whyLeftOut explains a hook that no deploy would run, such as a test, or a Job that cleans up after an uninstall.
func whyLeftOut(manifest *unstructured.Unstructured) string {
	hooks := hooksOf(manifest)
	if len(hooks) == 0 || phaseOf(manifest) != withChart {
		return ""
	}
	return "it is a Helm hook for " + strings.Join(hooks, ", ") + " only"
}

// phase orders a chart's workloads as Helm does.
type phase int

const (
	beforeChart phase = iota
	withChart
	afterChart
)

func phaseOf(manifest *unstructured.Unstructured) phase {
	switch hooks := hooksOf(manifest); {
	case slices.Contains(hooks, "post-install") || slices.Contains(hooks, "post-upgrade"):
		return afterChart
	case slices.Contains(hooks, "pre-install") || slices.Contains(hooks, "pre-upgrade") || slices.Contains(hooks, "crd-install"):
		return beforeChart
	default:
		return withChart
	}
}
