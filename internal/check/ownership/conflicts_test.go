package ownership

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

func TestTheFixForAConflictCanBeFollowed(t *testing.T) {
	for field, want := range map[string]string{
		`.spec.template.spec.containers[name="web"].image`:           "set image in the file",
		`.spec.template.spec.containers[name="web"].imagePullPolicy`: "set podTemplate.spec.containers",
		`.spec.template.spec.enableServiceLinks`:                     "set podTemplate.spec.enableServiceLinks in the file",
		`.spec.type`:                                                 "set service.type",
		`.spec.revisionHistoryLimit`:                                 "no key of the stack file sets .spec.revisionHistoryLimit",
		`.spec.ports[port=80,protocol="TCP"].targetPort`:             "cannot be kept",
		`.metadata.labels.app.kubernetes.io/part-of`:                 "cannot be kept",
	} {
		got := conflictFix(&plan.Change{}, []plan.Conflict{{Field: field}}, true)
		if !strings.Contains(got, want) || !strings.Contains(got, "--force-conflicts") {
			t.Errorf("the fix for %s is %q, want %q in it", field, got, want)
		}
	}
}
