package llm

import "github.com/mlplat/kubectl-mlplat/internal/bundle"

// api says how the test command and verify talk to the LLM.
func (l *LLM) api() *bundle.API {
	api := &bundle.API{}
	if names := l.APINames(); len(names) > 0 {
		api.Model = names[0]
	}
	if l.APIKey != nil {
		api.Key = &bundle.KeyInSecret{Secret: l.APIKey.Secret, Key: l.APIKey.Key}
	}
	if l.Router != nil {
		api.Router = RoleRouter
	}
	if l.Disaggregated() && l.Engine == EngineSGLang {
		// These refuse a request that names no peer, and generate one token for this path.
		api.HealthOnly = map[string]string{RolePrefill: "/health_generate", RoleDecode: "/health_generate"}
	}
	return api
}
