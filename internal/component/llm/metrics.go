package llm

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

func (l *LLM) validateMetrics(v *component.Validator, at string) {
	if l.Metrics == nil {
		return
	}
	v.Metrics(at+".metrics", l.Metrics)
	if l.Engine != EngineCustom && (l.Metrics.Port != nil || l.Metrics.Path != "") {
		v.Errorf(at+".metrics", "takes port and path only for a custom engine; those of %s are known", l.Engine)
	}
	if l.metricsNeedKey() && !l.Metrics.PodMonitor {
		v.Warnf(at+".metrics", "llama.cpp wants the API key for /metrics too, which annotations cannot pass on; "+
			"set metrics: {podMonitor: true}, or give the key to your scraper")
	}
}

func (l *LLM) metricsNeedKey() bool { return l.APIKey != nil && l.Engine == EngineLlamaCPP }

// engineScrape returns nil without the metrics key.
func (r *renderer) engineScrape(pool Pool) *render.Scrape {
	scrape := render.ScrapeOf(r.spec.Metrics, *r.spec.Port)
	if scrape == nil {
		return nil
	}
	scrape.HTTPS = ServesTLS(pool.PodSettings) && scrape.Port == *r.spec.Port
	if r.spec.metricsNeedKey() {
		scrape.Key = r.spec.ClientKey()
	}
	return scrape
}

// routerScrape also corrects a port that the router has inherited from the engines' annotations.
func (r *renderer) routerScrape() *render.Scrape {
	inheritsPort := r.spec.Router.Annotations[render.AnnotationScrapePort] == decimal(*r.spec.Port)
	if r.spec.Metrics == nil && !inheritsPort {
		return nil
	}
	given, _ := strconv.ParseUint(flagValue(r.spec.Router.Args, "--prometheus-port"), 10, 16)
	return &render.Scrape{Port: cmp.Or(int32(given), RouterMetricsPort), Path: component.DefaultMetricsPath, OnlyPort: r.spec.Metrics == nil}
}

// answerScrapesOnWorkers has the supervisor stand in for vLLM, whose workers open no port but share the leader's annotations.
func (r *renderer) answerScrapesOnWorkers(container *corev1.Container) {
	if r.spec.Metrics != nil && r.spec.Engine == EngineVLLM {
		container.Env = append(container.Env, corev1.EnvVar{Name: "MLPLAT_WORKER_METRICS", Value: "empty"})
	}
}

// addPodMonitors adds one for each role, since the router's port is not the engines'.
func (r *renderer) addPodMonitors(step string) {
	if r.spec.Metrics == nil || !r.spec.Metrics.PodMonitor {
		return
	}
	for _, pool := range r.pools {
		name := r.CopyPrefix()
		if pool.Role != RoleEngine {
			name += "-" + pool.Role
		}
		r.AddPodMonitor(step, name, r.enginePod(pool))
	}
	if r.spec.Router != nil {
		r.AddPodMonitor(step, r.CopyPrefix()+"-"+RoleRouter, r.routerPod())
	}
}
