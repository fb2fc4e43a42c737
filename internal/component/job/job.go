// Package job is the kind of component under the jobs key: a program that runs to its end, such as a migration.
package job

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/render"
)

const (
	role = "job"
	// runTime is how long a deploy waits for a job unless it is given a timeout. The job itself has no deadline.
	runTime = 30 * time.Minute
)

// Job runs to its end before what needs it starts, and again only when its settings change or it has failed.
type Job struct {
	component.PodSettings `json:",inline"`
}

// SetDefaults leaves out the defaults that are meant for servers.
func (j *Job) SetDefaults(defaults component.PodSettings) {
	defaults.StartupProbe, defaults.ReadinessProbe, defaults.LivenessProbe = nil, nil, nil
	defaults.Drain, defaults.DisruptionBudget = component.Drain{}, nil
	j.PodSettings = j.Inherit(defaults)
}

// Endpoint is empty, since a job has no Service.
func (j *Job) Endpoint(_, _ string) string { return "" }

// Counts is empty, since a job has one pod.
func (j *Job) Counts() []component.Count { return nil }

// Validate checks the job.
func (j *Job) Validate(v *component.Validator, _, path string) {
	if j.Image == "" {
		v.Errorf(path+".image", "is required")
	}
	if j.ReadinessProbe != nil {
		v.Errorf(path+".readinessProbe", "a job is done when it exits with 0, and is never ready; remove the key")
	}
	if j.DisruptionBudget != nil {
		v.Errorf(path+".disruptionBudget", "a job has one pod and no replacement, so a budget could only block drains; remove the key")
	}
	v.Pod(path, &j.PodSettings)
}

// Render adds a Job.
func (j *Job) Render(c *render.Component) {
	c.AllowStartup(runTime)
	pod := render.Pod{Role: role, Settings: j.PodSettings, Container: corev1.Container{Name: c.Name}}
	c.Add(c.Step(c.Name), c.Job(c.Name, role, j.PodSettings, pod))
}
