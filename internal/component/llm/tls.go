package llm

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// isTLSFlag knows the flags of vLLM and SGLang, of llama.cpp, and of SGLang's router.
func isTLSFlag(arg string) bool {
	return slices.Contains([]string{"--ssl-keyfile", "--ssl-certfile", "--ssl-key-file", "--ssl-cert-file", "--tls-cert-path"}, flagName(arg))
}

// ServesTLS reports whether the settings of an engine or a router make it answer HTTPS instead of HTTP.
func ServesTLS(settings component.PodSettings) bool {
	_, inEnv := settings.Env["LLAMA_ARG_SSL_CERT_FILE"]
	return inEnv || slices.ContainsFunc(settings.Args, isTLSFlag)
}

// healthProbe asks for a path in the way that the program listens.
func healthProbe(path string, settings component.PodSettings) corev1.ProbeHandler {
	// The kubelet has no client certificate.
	if path == "" || ServesTLS(settings) && HasFlag(settings.Args, "--ssl-cert-reqs") {
		return render.TCPSocket(render.HTTPPort)
	}
	probe := render.HTTPGet(path, render.HTTPPort)
	if ServesTLS(settings) {
		probe.HTTPGet.Scheme = corev1.URISchemeHTTPS
	}
	return probe
}

// validateTLS refuses TLS where one of the LLM's own parts would call in plain HTTP.
func (l *LLM) validateTLS(v *component.Validator, at string) {
	for _, typed := range l.levels(at) {
		i, caller := slices.IndexFunc(typed.Args, isTLSFlag), ""
		switch {
		case i < 0:
		case typed.isRouter && l.APIKey != nil:
			caller = "the check of apiKey"
		case typed.isRouter:
		case l.Router != nil:
			caller = "the router"
		case *l.Pods > 1:
			caller = "the supervisor of several pods"
		}
		if caller != "" {
			v.Errorf(document.Item(typed.at+".args", i), "%s turns on TLS, but %s calls in plain HTTP; remove it and end TLS at an ingress", flagName(typed.Args[i]), caller)
		}
	}
}
