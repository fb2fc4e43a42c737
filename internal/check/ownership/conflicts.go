package ownership

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// conflictFix says how to keep somebody's change only where the stack file can express it.
func conflictFix(change *plan.Change, conflicts []plan.Conflict, fromStackFile bool) string {
	const overwrite = "add --force-conflicts to overwrite it"
	const shown = " ('kubectl mlplat diff' shows the value); or "
	if change.Verbatim {
		return "to keep the change, make it in the manifest" + shown + overwrite
	}
	if !fromStackFile {
		return overwrite + "; to keep the change, first make it in your files, if they have a setting for it"
	}
	var keys []string
	for _, conflict := range conflicts {
		key := keyOf(conflict.Field)
		if strings.HasPrefix(conflict.Field, ".data") || strings.HasPrefix(conflict.Field, ".binaryData") {
			return overwrite + "; to keep the change, first make it where the value comes from, if that is your files or secrets key"
		}
		if key == "" {
			return "no key of the stack file sets " + conflict.Field + ", so that change cannot be kept: " + overwrite
		}
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return "to keep the change, set " + phrase.Enumerate(slices.Compact(keys)) + " in the file" + shown + overwrite
}

// keyOf returns the key that decides a field of a rendered object, or "".
func keyOf(field string) string {
	if regexp.MustCompile(`^\.spec\.selector|app\.kubernetes\.io/(managed-by|part-of|instance|component)$|mlplat\.io/|\.targetPort$`).MatchString(field) {
		return ""
	}
	if inPod, found := strings.CutPrefix(field, ".spec.template"); found {
		if own := regexp.MustCompile(`^\.spec\.containers\[[^]]*]\.(image|env|resources)\b`).FindStringSubmatch(inPod); own != nil {
			return own[1]
		}
		return "podTemplate" + inPod
	}
	for _, known := range []struct{ fields, key string }{
		{`spec\.replicas`, "the number of replicas or instances"},
		{`spec\.strategy`, "strategy"},
		{`spec\.type`, "service.type"},
		{`spec\.ports.*nodePort`, "nodePort"},
		{`spec\.ports`, "port or ports"},
		{`spec\.(minReplicas|maxReplicas|metrics|behavior)`, "autoscale"},
		{`spec\.(minAvailable|maxUnavailable)`, "disruptionBudget"},
		{`spec\.(rules|tls|ingressClassName|hostnames|parentRefs)`, "ingress"},
		{`spec\.resources`, "size"},
		{`metadata\.labels`, "labels"},
		{`metadata\.annotations`, "annotations"},
	} {
		if regexp.MustCompile(`^\.` + known.fields).MatchString(field) {
			return known.key
		}
	}
	return ""
}
