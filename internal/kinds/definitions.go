package kinds

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Definitions are the kinds that some CustomResourceDefinitions make the cluster serve.
type Definitions map[schema.GroupVersionKind]definition

type definition struct {
	Metadata struct {
		Name string `json:"name"`
	} `json:"metadata"`
	Spec struct {
		Group string `json:"group"`
		Scope string `json:"scope"`
		Names struct {
			Kind   string `json:"kind"`
			Plural string `json:"plural"`
		} `json:"names"`
		Versions []struct {
			Name   string `json:"name"`
			Served bool   `json:"served"`
		} `json:"versions"`
	} `json:"spec"`
}

// DefinitionsIn reads the definitions among manifests. One that cannot be read defines nothing, and its dry run says why.
func DefinitionsIn(manifests []*unstructured.Unstructured) Definitions {
	definitions := Definitions{}
	for _, manifest := range manifests {
		if bundle.KindOf(manifest) != Definition {
			continue
		}
		read, err := bundle.As[definition](manifest)
		if err != nil {
			continue
		}
		for _, version := range read.Spec.Versions {
			if version.Served {
				definitions[schema.GroupVersionKind{Group: read.Spec.Group, Version: version.Name, Kind: read.Spec.Names.Kind}] = *read
			}
		}
	}
	return definitions
}

// KindOf returns a kind as it will be served. It is not Known if none of the definitions has it.
func (d Definitions) KindOf(wanted schema.GroupVersionKind) Kind {
	found, defined := d[wanted]
	if !defined {
		return Kind{}
	}
	return Kind{
		Name: bundle.KindName(wanted.GroupKind()), Resource: wanted.GroupVersion().WithResource(found.Spec.Names.Plural),
		ClusterScoped: found.Spec.Scope == "Cluster", Bulky: true,
	}
}

// RefOf names the definition of a kind.
func (d Definitions) RefOf(kind schema.GroupVersionKind) (ref bundle.Ref, defined bool) {
	found, defined := d[kind]
	return bundle.Ref{Kind: Definition, Name: found.Metadata.Name}, defined
}
