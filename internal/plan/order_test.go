package plan_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

func render(t *testing.T, components string) *bundle.Bundle {
	t.Helper()
	if components == "" {
		return &bundle.Bundle{Release: "shop"}
	}
	cfg, err := stack.Parse(stackfixture.Files("apiVersion: mlplat/v1\nname: shop\nnamespace: ns\n"+components), nil)
	if err != nil {
		t.Fatal(err)
	}
	b, err := cfg.Render(bundle.Memory{})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// transition plans from one stack, installed and ready unless its image is "down", to another.
func transition(t *testing.T, from, to string, adjustments plan.Adjustments) *plan.Plan {
	t.Helper()
	last := &release.Revision{Bundle: render(t, from), Outcome: release.Ready}
	snapshot := &kube.Snapshot{Objects: map[bundle.Ref]*unstructured.Unstructured{}}
	for _, object := range last.Bundle.Objects {
		live := object.Manifest.DeepCopy()
		fields := metav1.NewFieldsV1(`{"f:spec": {}}`)
		live.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: kube.FieldManager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: fields}})
		if !strings.Contains(fmt.Sprint(live.Object), "image:down") {
			live.Object["status"] = map[string]any{"readyReplicas": plan.Replicas(live)}
		}
		snapshot.Objects[object.Ref()] = live
	}
	draft := plan.Compare(plan.Input{Bundle: render(t, to), Snapshot: snapshot, Last: last, Adjustments: adjustments})
	rehearsal := plan.Rehearsal{}
	for _, change := range draft.Changes {
		rehearsal[change.Ref()] = plan.Answer{Result: change.Manifest}
	}
	return draft.Order(rehearsal)
}

func describe(p *plan.Plan) []string {
	var lines []string
	for _, op := range p.Operations {
		refs := op.Workloads
		if !op.IsWait() {
			refs = []bundle.Ref{op.Change.Ref()}
		}
		line := string(op.Verb) + " " + strings.Trim(fmt.Sprint(refs), "[]")
		if op.Undoable {
			line += " (undoable)"
		}
		lines = append(lines, line)
	}
	return lines
}

func deployment(name string) bundle.Ref { return bundle.Ref{Kind: "Deployment", Name: name} }

func handover(from, to string) plan.Adjustments {
	return plan.Adjustments{FreeFirst: []plan.Handover{{From: deployment(from), To: deployment(to)}}}
}

func TestOrder(t *testing.T) {
	for name, test := range map[string]struct {
		from, to    string
		adjustments plan.Adjustments
		want        []string
	}{
		"an install claims its ports first, and then follows needs": {
			to: `apps: {api: {image: a}, web: {image: w, needs: [api], nodePort: 30080}}`,
			want: []string{
				"apply Service/web (undoable)", "apply Service/api", "apply Deployment/api", "await-ready Deployment/api", "apply Deployment/web",
			},
		},
		"a rename starts the new, moves the port, and then deletes the old": {
			from: `apps: {old: {image: a, nodePort: 30080}}`,
			to:   `apps: {new: {image: a, nodePort: 30080}}`,
			want: []string{
				"apply Deployment/new", "await-ready Deployment/new", "free-ports Service/old", "apply Service/new",
				"delete Deployment/old", "delete Service/old",
			},
		},
		"what serves nobody goes at once": {
			from: `apps: {old: {image: down}}`,
			to:   `apps: {new: {image: a}}`,
			want: []string{"apply Service/new", "apply Deployment/new", "delete Deployment/old", "await-ready Deployment/new", "delete Service/old"},
		},
		"without room the old goes first, and only its pods": {
			from: `apps: {old: {image: a}}`, to: `apps: {new: {image: a}}`, adjustments: handover("old", "new"),
			want: []string{
				"apply Service/new", "delete Deployment/old", "await-gone Deployment/old", "apply Deployment/new",
				"await-ready Deployment/new", "delete Service/old",
			},
		},
		"room overrides needs": {
			from:        `apps: {llm: {image: l, accelerators: 4}, rag: {image: r, accelerators: 4, needs: [llm]}}`,
			to:          `apps: {llm: {image: l, accelerators: 6}, rag: {image: r, accelerators: 2, needs: [llm]}}`,
			adjustments: handover("rag", "llm"),
			want:        []string{"apply Deployment/rag", "await-ready Deployment/rag", "apply Deployment/llm"},
		},
		"a scale-in waits for nothing that it needs": {
			from: `apps: {api: {image: down}, web: {image: w, needs: [api], replicas: 2}}`,
			to:   `apps: {api: {image: down}, web: {image: w, needs: [api], replicas: 1}}`,
			want: []string{"apply Deployment/web"},
		},
		"ports swap between ready pods at once": {
			from: `apps: {a: {image: a, nodePort: 30080}, b: {image: b, nodePort: 30081}}`,
			to:   `apps: {a: {image: a, nodePort: 30081}, b: {image: b, nodePort: 30080}}`,
			want: []string{"free-ports Service/a (undoable)", "apply Service/b (undoable)", "apply Service/a (undoable)"},
		},
		"an autoscaler goes just before the count is set": {
			from: `apps: {web: {image: w, resources: {requests: {cpu: 1}}, autoscale: {maxReplicas: 3, cpu: 50}}}`,
			to:   `apps: {web: {image: w, resources: {requests: {cpu: 1}}, replicas: 2}}`,
			want: []string{"delete HorizontalPodAutoscaler/web", "apply Deployment/web"},
		},
		"another kind replaces the workload beside its old pods": {
			from: `apps: {chat: {image: c}}`, to: `llms: {chat: {model: m}}`,
			want: []string{"orphan Deployment/chat", "apply Deployment/chat", "await-ready Deployment/chat", "apply Service/chat"},
		},
		"or, without room, after them": {
			from: `apps: {chat: {image: c}}`, to: `llms: {chat: {model: m}}`,
			adjustments: plan.Adjustments{DropSurge: []plan.Shortage{{Workload: deployment("chat")}}},
			want: []string{
				"delete Deployment/chat", "await-gone Deployment/chat", "apply Deployment/chat", "await-ready Deployment/chat", "apply Service/chat",
			},
		},
		"a delete takes dependents first, and ends with their pods": {
			from: `apps: {api: {image: a}, web: {image: w, needs: [api]}}`,
			want: []string{
				"delete Deployment/web", "delete Service/web", "await-gone Deployment/web",
				"delete Deployment/api", "delete Service/api", "await-gone Deployment/api",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := transition(t, test.from, test.to, test.adjustments)
			if diff := cmp.Diff(test.want, describe(p)); diff != "" {
				t.Errorf("the operations (-want +got):\n%s", diff)
			}
			for _, handover := range test.adjustments.FreeFirst {
				if !p.FreesBefore(handover.From, handover.To) || p.FreesBefore(handover.To, handover.From) {
					t.Errorf("the graph does not say that %s is free before %s", handover.From, handover.To)
				}
			}
		})
	}
}

func TestInstancesStartTogetherAndRestartOneAtATime(t *testing.T) {
	const llm = `llms: {q: {model: %s, instances: 3, pods: 2, accelerators: 1}}`
	install := transition(t, "", fmt.Sprintf(llm, "m"), plan.Adjustments{})
	update := transition(t, fmt.Sprintf(llm, "m"), fmt.Sprintf(llm, "other"), plan.Adjustments{})
	first, last := bundle.Ref{Kind: "StatefulSet", Name: "q-0"}, bundle.Ref{Kind: "StatefulSet", Name: "q-2"}
	if install.Write(last).Follows((*plan.Operation).IsWait) || !update.FreesBefore(first, last) {
		t.Errorf("the install is %q, and the update %q", describe(install), describe(update))
	}
	// Without a final wait, the last instance's start is not counted.
	if startup := update.Bundle.Components[0].Startup.Duration; startup < time.Minute || update.Timeout() != 2*startup {
		t.Errorf("the update may take %s, want twice %s", update.Timeout(), startup)
	}
}
