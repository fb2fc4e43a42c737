package render

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/config"
)

func (c *component) app(spec *config.App) {
	container := corev1.Container{Name: c.name}
	if !spec.IsWorker() {
		// Without a probe a pod counts as ready before it listens, and a rollout drops requests.
		container.ReadinessProbe = &corev1.Probe{ProbeHandler: tcpSocket(httpPort), PeriodSeconds: 5}
	}
	c.server(c.name, c.name, &spec.Server, pod{role: "app", settings: spec.PodSettings, container: container})
}
