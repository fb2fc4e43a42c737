package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Suggest returns the candidate that word is most likely a misspelling of, or "".
func Suggest(word string, candidates []string) string {
	typed := fold(word)
	best, bestDistance := "", min(3, max(1, len(typed)/3))+1
	for _, candidate := range candidates {
		known := fold(candidate)
		if max(len(known)-len(typed), len(typed)-len(known)) >= bestDistance {
			continue
		}
		if distance := editDistance(typed, known); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// hint ends a message about an unknown word with the likely one, or else with all that would do.
func hint(word string, candidates []string) string {
	const maxListed = 40
	if best := Suggest(word, candidates); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	if len(candidates) == 0 || len(candidates) > maxListed {
		return ""
	}
	return "; use one of " + strings.Join(candidates, ", ")
}

// meantKey is Suggest for keys. It also knows what Kubernetes, Compose and Helm charts call the same things.
func meantKey(key string, known []string) string {
	// Each kind of component has its own word for how many there are.
	if counts := []string{"replicas", "instances", "brokers"}; slices.Contains(counts, string(fold(key))) || string(fold(key)) == "replicacount" {
		if i := slices.IndexFunc(known, func(name string) bool { return slices.Contains(counts, name) }); i >= 0 {
			return known[i]
		}
	}
	synonym := map[string]string{
		"containerport": "port", "dependson": "needs", "entrypoint": "command", "environment": "env",
		"gpu": "accelerators", "gpus": "accelerators", "npu": "accelerators", "npus": "accelerators",
		"autoscaling": "autoscale", "hpa": "autoscale", "max": "maxReplicas", "min": "minReplicas",
		"pvc": "claim", "claimname": "claim", "persistentvolumeclaim": "claim", "path": "mountPath",
		"serviceaccountname": "serviceAccount", "services": "apps",
		"secretkeyref": "secret", "valuefrom": "secret", "configmapkeyref": "configMap", "fieldref": "field",
		"volumes": "mounts", "volumemounts": "mounts",
	}[string(fold(key))]
	if synonym != "" && slices.Contains(known, synonym) {
		return synonym
	}
	return Suggest(key, known)
}

// keyHint is hint for keys. It points to podTemplate for the fields of a pod that have no key.
func keyHint(key string, known []string) string {
	meant := meantKey(key, known)
	switch patchable := slices.Contains(known, "podTemplate"); {
	case meant != "":
		return fmt.Sprintf("; did you mean %q?", meant)
	case patchable && jsonFields(reflect.TypeFor[corev1.PodSpec]())[key] != nil:
		return "; set it under podTemplate.spec"
	case patchable && jsonFields(reflect.TypeFor[corev1.Container]())[key] != nil && key != "name":
		return "; set it under podTemplate.spec.containers[0]"
	default:
		return hint(key, known)
	}
}

// fold makes node_port, node-port and NodePort the same word.
func fold(word string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(word)), func(r rune) bool { return r == '_' || r == '-' })
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
