package objects

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
)

// Live holds objects of the service's namespace. They are read as plain content, because
// an adopted pod must keep even the fields that our API structs do not know.
type Live map[bundle.Ref]*unstructured.Unstructured

// LiveRefs names an object of each kind that Adopt and IgnoredByOperator look at.
func LiveRefs() []bundle.Ref {
	return []bundle.Ref{
		{Kind: kinds.InferServiceSet, Name: config.SetName},
		{Kind: kinds.Deployment, Name: "mindie-motor-" + config.Coordinator},
		{Kind: kinds.StatefulSet, Name: workloadPrefix(config.Prefill) + "0"},
		{Kind: kinds.Service, Name: config.ManagementService},
	}
}

func (l Live) set() *unstructured.Unstructured {
	return l[bundle.Ref{Kind: kinds.InferServiceSet, Name: config.SetName}]
}

// mapAt returns the object at a path, not copied, or nil.
func mapAt(content map[string]any, path ...string) map[string]any {
	for _, key := range path {
		content, _ = content[key].(map[string]any)
	}
	return content
}

// mapsIn returns the objects of a list.
func mapsIn(list any) []map[string]any {
	items, _ := list.([]any)
	var objects []map[string]any
	for _, item := range items {
		if object, ok := item.(map[string]any); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// rolesOf returns a set's roles by name, and nothing for any other object.
func rolesOf(set *unstructured.Unstructured) map[string]map[string]any {
	roles := map[string]map[string]any{}
	if set == nil {
		return roles
	}
	for _, role := range mapsIn(mapAt(set.Object, "spec", "template")["roles"]) {
		name, _ := role["name"].(string)
		roles[name] = role
	}
	return roles
}

// declaredServices returns the specs of a set's Services, by the names that the operator gives them.
func declaredServices(set *unstructured.Unstructured) map[string]map[string]any {
	specs := map[string]map[string]any{}
	for role, content := range rolesOf(set) {
		for _, entry := range mapsIn(content["services"]) {
			name, _ := entry["name"].(string)
			specs[config.OperatorName(role, name)] = mapAt(entry, "spec")
		}
	}
	return specs
}

func instancesOf(role map[string]any) int64 {
	instances, _ := role["replicas"].(int64)
	return instances
}

// imageOf takes the spec of a workload or a role.
func imageOf(spec map[string]any) string {
	var image string
	if containers := mapsIn(mapAt(spec, "template", "spec")["containers"]); len(containers) > 0 {
		image, _ = containers[0]["image"].(string)
	}
	return image
}

// nodePortOf takes the spec of a Service.
func nodePortOf(spec map[string]any) int32 {
	var number int64
	if ports := mapsIn(spec["ports"]); len(ports) > 0 {
		number, _ = ports[0]["nodePort"].(int64)
	}
	return int32(number)
}
