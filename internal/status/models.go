package status

import "github.com/mlplat/kubectl-mlplat/internal/bundle"

// Model is what a client needs to know of an LLM. Scripts depend on its JSON form.
type Model struct {
	Component string `json:"component"`
	// ServedName is the model's name in requests. It is empty if only the engine knows it.
	ServedName string `json:"servedName"`
	Endpoint   string `json:"endpoint"`
	// APIKey names the Secret that holds the key, if there is one.
	APIKey *bundle.KeyInSecret `json:"apiKey,omitempty"`
}

func modelsOf(b *bundle.Bundle) []Model {
	var models []Model
	for _, component := range b.Components {
		if api := component.API; api != nil {
			models = append(models, Model{Component: component.Name, ServedName: api.Model, Endpoint: component.Endpoint, APIKey: api.Key})
		}
	}
	return models
}
