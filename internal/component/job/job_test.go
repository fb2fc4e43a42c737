package job_test

import (
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/test/planfixture"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func TestFaults(t *testing.T) {
	const header = "apiVersion: mlplat/v1\nname: shop\n"
	stackfixture.WantOneProblemEach(t, map[string]string{
		header + "jobs: {migrate: {image: a, disruptionBudget: {minAvailable: 1}}}":    ":3: jobs.migrate.disruptionBudget: a job has one pod",
		header + "jobs: {migrate: {}}":                                                 ":3: jobs.migrate.image: is required",
		header + "jobs: {migrate: {image: a, readinessProbe: {tcpSocket: {port: 1}}}}": ":3: jobs.migrate.readinessProbe: a job is done when",
		header + "jobs: {migrate: {image: a, needs: [db]}}":                            `:3: jobs.migrate.needs[0]: no component is named "db"`,
	})
}

func TestAJobTakesTheDefaultsButNotTheirProbes(t *testing.T) {
	b := planfixture.Render(t, `
defaults: {env: {MODE: prod}, livenessProbe: {httpGet: {path: /health, port: 8080}}}
apps: {db: {image: db}}
jobs: {migrate: {image: web, needs: [db]}}`, bundle.Memory{})
	job, err := bundle.As[batchv1.Job](b.Objects[len(b.Objects)-1].Manifest)
	if err != nil {
		t.Fatal(err)
	}
	container := job.Spec.Template.Spec.Containers[0]
	if container.LivenessProbe != nil || !slices.Contains(container.Env, corev1.EnvVar{Name: "MODE", Value: "prod"}) {
		t.Errorf("the container is %+v", container)
	}
}
