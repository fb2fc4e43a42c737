package admission

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

func TestKueuesFrozenFieldsAreExplained(t *testing.T) {
	set := &unstructured.Unstructured{}
	set.SetAPIVersion("apps/v1")
	set.SetKind("StatefulSet")
	set.SetNamespace("team")
	set.SetName("q-0")
	for webhook, isKueue := range map[string]bool{"vstatefulset.kb.io": true, "policy.example.com": false} {
		var report check.Report
		reportRejection(&report, &plan.Change{Object: bundle.Object{Manifest: set}},
			errors.New(`admission webhook "`+webhook+`" denied the request: spec.replicas: Invalid value: 4: field is immutable`))
		f := report.Findings()[0]
		if explained := strings.Contains(f.Message, "Kueue") && strings.Contains(f.Fix, "kubectl -n team delete statefulset/q-0"); explained != isKueue {
			t.Errorf("a refusal by %s gave %+v", webhook, f)
		}
	}
}
