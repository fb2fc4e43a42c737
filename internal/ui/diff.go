package ui

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/deploy"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// diffResult is a plan for scripts, which depend on its JSON form.
type diffResult struct {
	Release   string       `json:"release"`
	Namespace string       `json:"namespace"`
	Changes   []diffChange `json:"changes"`
}

type diffChange struct {
	deploy.Change
	// Diff is empty for an unchanged object.
	Diff string `json:"diff"`
}

// EncodeDiff prints a plan's changes as a deploy's result has them, each with its unified diff.
func (s Streams) EncodeDiff(format string, p *plan.Plan) error {
	result := diffResult{Release: p.Bundle.Release, Namespace: p.Bundle.Namespace, Changes: []diffChange{}}
	for _, change := range p.With(plan.Unchanged) {
		result.Changes = append(result.Changes, diffChange{Change: deploy.Describe(change, false)})
	}
	for _, change := range p.OrderedWrites() {
		diff, err := unifiedDiff(p, change)
		if err != nil {
			return err
		}
		result.Changes = append(result.Changes, diffChange{Change: deploy.Describe(change, true), Diff: diff})
	}
	return Encode(s.Out, format, result)
}

// Diff prints a unified diff for each write of a plan, and then the workloads whose pods would restart.
func (s Streams) Diff(p *plan.Plan) error {
	var restarts, jobs []string
	for _, change := range p.OrderedWrites() {
		diff, err := unifiedDiff(p, change)
		if err != nil {
			return err
		}
		s.printUnified(diff)
		if change.Runs() {
			jobs = append(jobs, objectName(change.Ref()))
		}
		if change.Restarts {
			restarts = append(restarts, fmt.Sprintf("%s (%s)", objectName(change.Ref()), phrase.Count(int(plan.Replicas(change.Live)), "pod")))
		}
	}
	if len(jobs) > 0 {
		fmt.Fprintf(s.Out, "\nJobs that will run: %s\n", strings.Join(jobs, ", "))
	}
	switch {
	case len(restarts) > 0:
		fmt.Fprintf(s.Out, "\nPods that will restart: %s\n", strings.Join(restarts, ", "))
	case len(p.Writes()) > 0:
		fmt.Fprintln(s.Out, "\nNo pod will restart.")
	}
	return nil
}

func unifiedDiff(p *plan.Plan, change *plan.Change) (string, error) {
	live, planned := p.BeforeAndAfter(change)
	before, beforeErr := manifestText(live)
	after, afterErr := manifestText(planned)
	name := strings.ToLower(change.Ref().String())
	return udiff.Unified("live/"+name, "planned/"+name, before, after), errors.Join(beforeErr, afterErr)
}

func manifestText(object *unstructured.Unstructured) (string, error) {
	if object == nil {
		return "", nil
	}
	text, err := yaml.Marshal(object.Object)
	return string(text), err
}

func (s Streams) printUnified(diff string) {
	colors := map[byte]Color{'+': Green, '-': Red, '@': Cyan}
	for line := range strings.Lines(Escape(diff)) {
		if color, ok := colors[line[0]]; ok {
			line = Paint(s.Out, color, strings.TrimSuffix(line, "\n")) + "\n"
		}
		fmt.Fprint(s.Out, line)
	}
}
