package stack

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// keyHints help with the keys that users bring from Kubernetes, Compose and Helm charts.
func keyHints() document.KeyHints {
	return document.KeyHints{Synonyms: synonyms, Elsewhere: underPodTemplate, Reference: "'kubectl mlplat schema' lists the keys"}
}

func synonyms(key string) []string {
	// Each kind of component has its own word for how many there are.
	if counts := []string{"replicas", "instances", "brokers"}; slices.Contains(counts, key) || key == "replicacount" {
		return counts
	}
	return []string{map[string]string{
		"containerport": "port", "dependson": "needs", "entrypoint": "command", "environment": "env",
		"gpu": "accelerators", "gpus": "accelerators", "npu": "accelerators", "npus": "accelerators",
		"autoscaling": "autoscale", "hpa": "autoscale", "max": "maxReplicas", "min": "minReplicas",
		"pvc": "claim", "claimname": "claim", "persistentvolumeclaim": "claim", "path": "mountPath",
		"serviceaccountname": "serviceAccount", "services": "apps",
		"secretkeyref": "secret", "valuefrom": "secret", "configmapkeyref": "configMap", "fieldref": "field",
		"persistence": "storage", "storageclass": "class", "storageclassname": "class", "ingressclassname": "class", "secretname": "secret",
		"shmsize": "sharedMemory", "pdb": "disruptionBudget", "poddisruptionbudget": "disruptionBudget",
		"volumes": "mounts", "volumemounts": "mounts",
	}[key]}
}

// underPodTemplate points to podTemplate for the fields of a pod that have no key.
func underPodTemplate(key string, known []string) string {
	switch {
	case !slices.Contains(known, "podTemplate"):
		return ""
	case document.Fields(reflect.TypeFor[corev1.PodSpec]())[key] != nil:
		return "podTemplate.spec"
	case document.Fields(reflect.TypeFor[corev1.Container]())[key] != nil && key != "name":
		return "podTemplate.spec.containers[0]"
	default:
		return ""
	}
}
