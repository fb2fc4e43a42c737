package config

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation"
)

// The suffixes that name a model's objects.
const (
	ModelDeploymentSuffix = "-inference"
	ModelServiceSuffix    = "-svc"
)

// ModelDir is where a model's claim is mounted.
const ModelDir = "/models"

// Model is a model server that reads its weights from a claim.
type Model struct {
	Server `json:",inline"`
	// Version reaches the server as MODEL_VERSION. Changing it rolls the pods.
	Version string `json:"version,omitempty"`
	// Claim is mounted read-only at /models. The default is ml-models.
	Claim string `json:"claim,omitempty"`
}

// Endpoint is the address of the model's Service.
func (m *Model) Endpoint(name, namespace string) string {
	return Address(name+ModelServiceSuffix, namespace, *m.Port)
}

func (m *Model) setDefaults(defaults PodSettings) {
	m.Server.setDefaults(defaults)
	m.Claim = cmp.Or(m.Claim, "ml-models")
}

func (m *Model) validate(v *validator, name, path string) {
	m.validateServer(v, path)
	v.derivedName(path, name+ModelDeploymentSuffix, validation.DNS1035LabelMaxLength)
	v.port(path+".port", *m.Port)
	v.objectName(path+".claim", m.Claim)
	v.labelValue(path+".version", m.Version)
}
