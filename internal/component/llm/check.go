package llm

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/podenv"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/fit"
	"github.com/mlplat/kubectl-mlplat/internal/lookup/hub"
)

// Check is the check named model: whether each engine that the run starts can get its model and hold it.
func Check() check.Check {
	return check.Check{Name: "model", Run: runCheck, Applies: func(in *check.Inspection) bool { return len(launchesOf(in)) > 0 }}
}

// launch is the engines of one role that a run starts. It goes by their pods, so that a patch counts too.
type launch struct {
	modelFacts
	roleFacts
	role      string
	workload  *check.Workload
	container *corev1.Container
	env       podenv.Environment
	engine    fit.Engine

	bundle *bundle.Bundle
	report *check.Report
}

func launchesOf(in *check.Inspection) []*launch {
	var launches []*launch
	seen := map[[2]string]bool{}
	for _, w := range in.PlannedWorkloads() {
		name, role := w.Change.Component, w.Template.Labels[bundle.LabelComponent]
		containers := w.Template.Spec.Containers
		i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == RoleEngine })
		if !w.Starts() || i < 0 || seen[[2]string{name, role}] {
			continue
		}
		seen[[2]string{name, role}] = true
		if facts := factsOf(in.Plan.Bundle, in.Plan.Bundle.Component(name)); facts != nil {
			launches = append(launches, &launch{
				modelFacts: *facts, roleFacts: facts.Roles[role], role: role, workload: w, container: &containers[i], bundle: in.Plan.Bundle,
			})
		}
	}
	return launches
}

func runCheck(ctx context.Context, in *check.Inspection, r *check.Report) error {
	launches, variables := launchesOf(in), podenv.NewReader(ctx, in)
	client := hub.Client{Getenv: os.Getenv, Session: in.Lookups}
	sources := make([]modelSource, len(launches))
	var reading sync.WaitGroup
	for i, l := range launches {
		reading.Go(func() {
			l.report, l.env = r, variables.Environment(l.container)
			l.engine = l.engineOfPod()
			sources[i] = l.findModel(ctx, client)
		})
	}
	reading.Wait()
	for i, l := range launches {
		if err := l.judge(in, sources[i]); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (l *launch) engineOfPod() fit.Engine {
	engine := fit.Engine{Name: l.Engine, Args: l.container.Args, Env: l.env.Values}
	if l.role != RoleEngine {
		engine.Role = l.role
	}
	var known bool
	engine.Version, known = fit.VersionOfImage(l.container.Image)
	engine.AnyVersion = !known
	return engine
}

// add reports a finding about a key of the role's own.
func (l *launch) add(severity finding.Severity, key, cause, fix string) {
	name := l.workload.Change.Component
	origin := l.bundle.Component(name).Origin
	subject := check.Subject{Name: name, Component: name, Origin: l.bundle.OriginOf(origin, key)}
	if l.role != RoleEngine && key != "model" {
		subject.Name = fmt.Sprintf("%s (%s)", name, l.role)
		subject.Origin = l.bundle.OriginOf(origin, l.role)
	}
	l.report.Add(severity, subject, cause, fix)
}
