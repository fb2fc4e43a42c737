package config

import "github.com/mlplat/kubectl-mlplat/internal/document"

// The limits are far above real use. They turn a wrong or runaway file into a quick refusal.
const (
	maxComponents = 2000
	maxReplicas   = 10_000
)

// checkSize runs before the defaults are copied into each component.
func checkSize(cfg *Config, defaults *document.Node) error {
	components := len(cfg.Components())
	if components > maxComponents {
		return document.ErrorAt(cfg.Origin(""), "%d components pass the limit of %d; split the stack into several releases", components, maxComponents)
	}
	if values, bytes := defaults.Size(); values*components > document.MaxValues || bytes*components > document.MaxExpandedSize {
		return document.ErrorAt(cfg.Origin("defaults"), "copied into %d components, these pass the limit of %d values or %d MiB; move the large ones to a ConfigMap",
			components, document.MaxValues, document.MaxExpandedSize>>20)
	}
	return nil
}
