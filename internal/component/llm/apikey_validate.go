package llm

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// routerKeyVariable is the key that vLLM's router sends to prefill and decode, whoever calls it.
const routerKeyVariable = "OPENAI_API_KEY"

const useAPIKey = "set apiKey: {secret: NAME, key: token}"

// level is the pod settings that were typed at one path of an LLM.
type level struct {
	at       string
	isRouter bool
	component.PodSettings
}

func (l *LLM) levels(at string) []level {
	levels := []level{{at: at, PodSettings: l.PodSettings}}
	for _, pool := range l.Pools() {
		if pool.Role != RoleEngine {
			levels = append(levels, level{at: pool.Path(at), PodSettings: pool.own.PodSettings})
		}
	}
	if l.Router != nil {
		levels = append(levels, level{at: at + ".router", isRouter: true, PodSettings: l.Router.PodSettings})
	}
	return levels
}

func (l *LLM) validateAPIKey(v *component.Validator, at string) {
	for _, typed := range l.levels(at) {
		l.warnOfTypedKeys(v, typed)
	}
	if l.APIKey == nil {
		l.warnIfUnprotected(v, at)
		return
	}
	l.APIKey.validate(v, at+".apiKey")
	if l.Router != nil && *l.Port == protectedRouterPort {
		v.Errorf(at+".port", "%d is kept for the router behind the check of apiKey; choose another", *l.Port)
	}
	l.refuseGuardedPath(v, at+".healthPath", l.HealthPath, false)
	for _, typed := range l.levels(at) {
		l.refuseSecondKey(v, typed)
		for key, probe := range probesOf(typed.PodSettings) {
			if probe != nil && probe.HTTPGet != nil && len(probe.HTTPGet.HTTPHeaders) == 0 {
				l.refuseGuardedPath(v, document.Child(typed.at, key), probe.HTTPGet.Path, typed.isRouter)
			}
		}
	}
}

func probesOf(p component.PodSettings) map[string]*corev1.Probe {
	return map[string]*corev1.Probe{"startupProbe": p.StartupProbe, "readinessProbe": p.ReadinessProbe, "livenessProbe": p.LivenessProbe}
}

// refuseGuardedPath refuses a probe that would get 401 for ever.
func (l *LLM) refuseGuardedPath(v *component.Validator, at, path string, onRouter bool) {
	open := map[string][]string{
		EngineVLLM:     {"/health", "/ping", "/metrics"},
		EngineSGLang:   {"/health", "/health_generate", "/metrics"},
		EngineLlamaCPP: {"/health", "/v1/health"},
	}[l.Engine]
	if onRouter {
		open = []string{"/liveness", "/readiness", "/health"}
	}
	if path != "" && open != nil && !slices.Contains(open, path) {
		v.Errorf(at, "%s needs the API key, which a probe does not send; use one of %s", path, strings.Join(open, ", "))
	}
}

// refuseSecondKey refuses a key that would replace apiKey's in some pods, and so break the others' requests to them.
func (l *LLM) refuseSecondKey(v *component.Validator, typed level) {
	variable := l.engineKeyVariable()
	if typed.isRouter {
		variable = routerKeyVariable
	}
	value, set := typed.Env[variable]
	isRead := !typed.isRouter || l.Engine == EngineVLLM && l.Disaggregated()
	if set && isRead && value != *l.ClientKey() {
		v.Errorf(typed.at+".env."+variable, "would replace the key that apiKey names; remove one of the two")
	}
	if l.Engine == EngineCustom {
		return
	}
	for i, arg := range typed.Args {
		if name := flagName(arg); name == "--api-key" || name == "--api-key-file" {
			v.Errorf(document.Item(typed.at+".args", i), "%s is set by mlplat; remove it and use apiKey", name)
		}
	}
}

// warnOfTypedKeys never quotes the value.
func (l *LLM) warnOfTypedKeys(v *component.Validator, typed level) {
	const shown = "a key typed here is shown to whoever can read the pods, and stored in each revision; put it in a Secret and %s"
	fixes := map[string]string{
		"--api-key":       useAPIKey,
		"--hf-token":      "set weights.token",
		"--admin-api-key": "pass $(NAME) of a variable under env",
	}
	for key, words := range map[string][]string{"command": typed.Command, "args": typed.Args} {
		// A shell's script is one item.
		for i, word := range words {
			fields := strings.Fields(word)
			for j, field := range fields {
				fix, isKey := fixes[flagName(field)]
				if isKey && isLiteral(valueAfter(slices.Concat(fields[j:], words[i+1:]))) {
					v.Warnf(document.Item(document.Child(typed.at, key), i), shown, fix)
				}
			}
		}
	}
	if variable := l.engineKeyVariable(); typed.Env[variable].Value != "" && l.Engine != EngineCustom && !typed.isRouter {
		v.Warnf(typed.at+".env."+variable, shown, useAPIKey)
	}
}

func isLiteral(value string) bool {
	value = strings.Trim(value, `"'`)
	return value != "" && !strings.HasPrefix(value, "$") && !strings.HasPrefix(value, "--")
}

func (l *LLM) warnIfUnprotected(v *component.Validator, at string) {
	hasOwnKey := !slices.ContainsFunc(l.Pools(), func(pool Pool) bool {
		_, inEnv := pool.Env[l.engineKeyVariable()]
		return !inEnv && !HasFlag(pool.Args, "--api-key") && !HasFlag(pool.Args, "--api-key-file")
	})
	if hasOwnKey && l.Engine == EngineVLLM && l.Disaggregated() {
		v.Warnf(at, "the engines have a key, but with prefill and decode vLLM's router neither checks it nor passes it on; %s instead", useAPIKey)
		return
	}
	if hasOwnKey && l.Router == nil {
		return
	}
	for _, key := range l.openings() {
		v.Warnf(at+"."+key, "opens an LLM that has no apiKey, so whoever reaches it can use it; %s", useAPIKey)
	}
}

// openings lists the keys that make the LLM reachable from outside the cluster.
func (l *LLM) openings() (keys []string) {
	if l.NodePort != nil {
		keys = append(keys, "nodePort")
	}
	if kind := l.Service.Type; kind == corev1.ServiceTypeLoadBalancer || kind == corev1.ServiceTypeNodePort && l.NodePort == nil {
		keys = append(keys, "service.type")
	}
	if l.Ingress != nil {
		keys = append(keys, "ingress")
	}
	for name, port := range l.Ports {
		if port.NodePort != nil && *cmp.Or(port.TargetPort, &port.Port) == *l.Port {
			keys = append(keys, "ports."+name+".nodePort")
		}
	}
	slices.Sort(keys)
	return keys
}
