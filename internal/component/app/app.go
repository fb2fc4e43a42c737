// Package app is the kind of component under the apps key: a stateless service or worker.
package app

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// App is a stateless service or worker.
type App struct {
	component.Server `json:",inline"`
}

// IsWorker reports whether the app listens on no port.
func (a *App) IsWorker() bool { return *a.Port == 0 }

// Endpoint is the address of the app's Service. A worker has none.
func (a *App) Endpoint(name, namespace string) string {
	if a.IsWorker() {
		return ""
	}
	return component.Address(name, namespace, *a.Port)
}

// Validate checks the app. Only a worker may have port 0.
func (a *App) Validate(v *component.Validator, _, path string) {
	v.Server(path, &a.Server)
	if !a.IsWorker() {
		v.Port(path+".port", *a.Port)
	} else if a.NodePort != nil {
		v.Errorf(path+".nodePort", "an app with port 0 has no Service to open; set port, or remove nodePort")
	}
}

// Render adds a Deployment and, unless the app is a worker, a Service.
func (a *App) Render(c *render.Component) {
	container := corev1.Container{Name: c.Name}
	if !a.IsWorker() {
		// Without a probe a pod counts as ready before it listens, and a rollout drops requests.
		container.ReadinessProbe = &corev1.Probe{ProbeHandler: render.TCPSocket(render.HTTPPort), PeriodSeconds: 5}
	}
	c.Server(c.Name, c.Name, &a.Server, render.Pod{Role: "app", Settings: a.PodSettings, Container: container})
}
