package llm

import (
	_ "embed"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

//go:embed keyproxy.py
var keyProxyScript string

//go:embed keymiddleware.py
var keyMiddlewareScript string

const (
	keyScripts    = "keycheck"
	keyScriptsDir = "/opt/mlplat"
	keyProxyFile  = "keyproxy.py"
	// keyVariable holds the key for a program that has no variable of its own for it.
	keyVariable = "MLPLAT_API_KEY"
	// keyFlag is completed by the kubelet. It is one word, since a key may start with "-".
	keyFlag = "--api-key=$(" + keyVariable + ")"
	// extendPythonPath keeps the image's value, which a variable in the pod would replace.
	extendPythonPath = `export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}` + keyScriptsDir + `"; exec "$@"`
)

// ClientKey implements component.Protected.
func (l *LLM) ClientKey() *component.EnvValue {
	if l.APIKey == nil {
		return nil
	}
	return &component.EnvValue{Secret: l.APIKey.Secret, Key: l.APIKey.Key}
}

// engineKeyVariable is the variable in which the engine's container has the key.
func (l *LLM) engineKeyVariable() string {
	switch l.Engine {
	case EngineVLLM:
		return "VLLM_API_KEY"
	case EngineLlamaCPP:
		return "LLAMA_API_KEY"
	case EngineCustom:
		return "API_KEY"
	default:
		return keyVariable
	}
}

func (r *renderer) addKeyScripts(step string) {
	if r.spec.APIKey != nil && (r.spec.Engine == EngineVLLM || r.spec.Router != nil) {
		r.addScripts(step, keyScripts, map[string]string{keyProxyFile: keyProxyScript, "keymiddleware.py": keyMiddlewareScript})
	}
}

// protectEngine makes the engine ask for the key.
func (r *renderer) protectEngine(p *render.Pod) {
	key, container := r.spec.ClientKey(), &p.Container
	if key == nil {
		return
	}
	container.Env = append(container.Env, render.EnvVar(r.spec.engineKeyVariable(), *key))
	switch r.spec.Engine {
	case EngineVLLM:
		container.Command = slices.Concat([]string{"sh", "-c", extendPythonPath, "sh"}, container.Command)
		container.Args = append(container.Args, "--middleware", "keymiddleware.RequireKey")
		r.mountScripts(p, keyScripts, keyScriptsDir)
	case EngineSGLang:
		container.Command = refusingEmptyKey(keyVariable, container.Command)
		container.Args = append(container.Args, keyFlag)
	case EngineLlamaCPP:
		container.Command = refusingEmptyKey(r.spec.engineKeyVariable(), container.Command)
	}
}

// refusingEmptyKey wraps an engine that would take an empty key to mean that everybody may call it.
func refusingEmptyKey(variable string, command []string) []string {
	script := `: "${` + variable + `:?the API key is empty; put one in the Secret that apiKey names}"; exec "$@"`
	return slices.Concat([]string{"sh", "-c", script, "sh"}, command)
}

// protectRouter puts the router behind keyproxy.py, and gives it the key for its own requests to the engines.
func (r *renderer) protectRouter(p *render.Pod) {
	key, container := r.spec.ClientKey(), &p.Container
	if key == nil {
		return
	}
	container.Command = slices.Concat([]string{"python3", keyScriptsDir + "/" + keyProxyFile}, container.Command)
	container.Env = append(container.Env,
		render.EnvVar(keyVariable, *key),
		corev1.EnvVar{Name: "MLPLAT_HOST", Value: "0.0.0.0"},
		corev1.EnvVar{Name: "MLPLAT_PORT", Value: decimal(*r.spec.Port)},
		corev1.EnvVar{Name: "MLPLAT_ROUTER_PORT", Value: decimal(protectedRouterPort)},
	)
	r.mountScripts(p, keyScripts, keyScriptsDir)
	switch {
	case r.spec.Engine == EngineSGLang:
		container.Args = append(container.Args, keyFlag)
	case r.spec.Disaggregated():
		// Here vLLM's router sends this in place of the caller's key.
		container.Env = append(container.Env, render.EnvVar(routerKeyVariable, *key))
	}
}
