package ui

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// Diff prints a unified diff for each write of a plan, and then the workloads whose pods would restart.
func (s Streams) Diff(p *plan.Plan) error {
	var restarts []string
	for _, change := range p.OrderedWrites() {
		live, planned := p.BeforeAndAfter(change)
		before, err := manifestText(live)
		if err != nil {
			return err
		}
		after, err := manifestText(planned)
		if err != nil {
			return err
		}
		name := strings.ToLower(change.Ref().String())
		s.printUnified(udiff.Unified("live/"+name, "planned/"+name, before, after))
		if change.Restarts {
			restarts = append(restarts, fmt.Sprintf("%s (%s)", name, phrase.Count(int(plan.Replicas(change.Live)), "pod")))
		}
	}
	switch {
	case len(restarts) > 0:
		fmt.Fprintf(s.Out, "\nPods that will restart: %s\n", strings.Join(restarts, ", "))
	case len(p.Writes()) > 0:
		fmt.Fprintln(s.Out, "\nNo pod will restart.")
	}
	return nil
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
