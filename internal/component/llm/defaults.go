package llm

import "github.com/mlplat/kubectl-mlplat/internal/component"

// DefaultsSoFar implements component.DefaultsLister.
func (*LLM) DefaultsSoFar() component.Defaults {
	return component.Defaults{
		"startupTimeout":  {"30m0s"},
		"shutdownTimeout": {"2m0s"},
		"healthPath":      {"/health"},
		"autoscale.cpu":   {"80"},
	}
}
