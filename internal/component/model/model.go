// Package model is the kind of component under the models key: a server that reads its weights from a claim.
package model

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

// The suffixes that name a model's objects.
const (
	deploymentSuffix = "-inference"
	serviceSuffix    = "-svc"
)

// weightsDir is where a model's claim is mounted.
const weightsDir = "/models"

// noClaim is the claim of a server that gets its weights elsewhere.
const noClaim = "none"

// Model is a model server that reads its weights from a claim.
type Model struct {
	component.Server `json:",inline"`
	// Version reaches the server as MODEL_VERSION. Changing it rolls the pods.
	Version string `json:"version,omitempty"`
	// Claim is mounted read-only at /models. The default is ml-models; none mounts nothing.
	Claim string `json:"claim,omitempty"`
}

// Endpoint is the address of the model's Service.
func (m *Model) Endpoint(name, namespace string) string {
	return m.Address(name+serviceSuffix, namespace, *m.Port)
}

// SetDefaults also names the default claim.
func (m *Model) SetDefaults(defaults component.PodSettings) {
	m.Server.SetDefaults(defaults)
	m.Claim = cmp.Or(m.Claim, "ml-models")
}

// Validate checks the model server.
func (m *Model) Validate(v *component.Validator, name, path string) {
	v.Server(path, &m.Server)
	v.DerivedName(path, name+deploymentSuffix, validation.DNS1035LabelMaxLength)
	v.Port(path+".port", *m.Port)
	v.ObjectName(path+".claim", m.Claim)
	v.LabelValue(path+".version", m.Version)
}

// Render adds a Deployment that mounts the model's claim, and its Service.
func (m *Model) Render(c *render.Component) {
	const role, volume = "inference", "models"
	settings := m.PodSettings
	var env []corev1.EnvVar
	var mounts []corev1.VolumeMount
	var volumes []corev1.Volume
	if m.Claim != noClaim {
		env = []corev1.EnvVar{{Name: "MODEL_DIR", Value: weightsDir}}
		mounts = []corev1.VolumeMount{{Name: volume, MountPath: weightsDir, ReadOnly: true}}
		volumes = []corev1.Volume{{Name: volume, VolumeSource: render.ClaimVolume(m.Claim, true)}}
	}
	if m.Version != "" {
		env = append(env, corev1.EnvVar{Name: "MODEL_VERSION", Value: m.Version})
		settings.Labels = component.Merged(settings.Labels, map[string]string{bundle.LabelVersion: m.Version})
	}
	env = append(env, corev1.EnvVar{Name: "PORT", Value: strconv.Itoa(int(*m.Port))})

	c.Server(c.Name+deploymentSuffix, c.Name+serviceSuffix, &m.Server, render.Pod{
		Role:     role,
		Settings: settings,
		Container: corev1.Container{
			Name:         role,
			Env:          env,
			VolumeMounts: mounts,
			// Ten minutes to load, before the liveness probe may restart the server.
			StartupProbe:   &corev1.Probe{ProbeHandler: render.HTTPGet("/health", render.HTTPPort), PeriodSeconds: 2, FailureThreshold: 300},
			LivenessProbe:  &corev1.Probe{ProbeHandler: render.HTTPGet("/health", render.HTTPPort), InitialDelaySeconds: 5, PeriodSeconds: 10},
			ReadinessProbe: &corev1.Probe{ProbeHandler: render.HTTPGet("/ready", render.HTTPPort), InitialDelaySeconds: 3, PeriodSeconds: 5},
		},
		Spec: corev1.PodSpec{Volumes: volumes},
	})
}
