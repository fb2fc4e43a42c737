package render

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
)

func (c *component) model(spec *config.Model) {
	const role, volume = "inference", "models"
	settings := spec.PodSettings
	env := []corev1.EnvVar{{Name: "MODEL_DIR", Value: config.ModelDir}}
	if spec.Version != "" {
		env = append(env, corev1.EnvVar{Name: "MODEL_VERSION", Value: spec.Version})
		settings.Labels = config.Merged(settings.Labels, map[string]string{bundle.LabelVersion: spec.Version})
	}
	env = append(env, corev1.EnvVar{Name: "PORT", Value: strconv.Itoa(int(*spec.Port))})

	c.server(c.name+config.ModelDeploymentSuffix, c.name+config.ModelServiceSuffix, &spec.Server, pod{
		role:     role,
		settings: settings,
		container: corev1.Container{
			Name:         role,
			Env:          env,
			VolumeMounts: []corev1.VolumeMount{{Name: volume, MountPath: config.ModelDir, ReadOnly: true}},
			// Ten minutes to load, before the liveness probe may restart the server.
			StartupProbe:   &corev1.Probe{ProbeHandler: httpGet("/health", httpPort), PeriodSeconds: 2, FailureThreshold: 300},
			LivenessProbe:  &corev1.Probe{ProbeHandler: httpGet("/health", httpPort), InitialDelaySeconds: 5, PeriodSeconds: 10},
			ReadinessProbe: &corev1.Probe{ProbeHandler: httpGet("/ready", httpPort), InitialDelaySeconds: 3, PeriodSeconds: 5},
		},
		spec: corev1.PodSpec{Volumes: []corev1.Volume{{Name: volume, VolumeSource: claimVolume(spec.Claim, true)}}},
	})
}
