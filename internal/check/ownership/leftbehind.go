package ownership

import (
	"fmt"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// reportLeftBehind warns of the release's objects that the run neither keeps up nor removes.
func reportLeftBehind(p *plan.Plan, r *check.Report) {
	if refs := p.Unrecorded(); len(refs) > 0 {
		message, fix := DescribeUnrecorded(refs, p.Bundle)
		r.Add(finding.Warning, check.Subject{}, message, fix)
	}
	if refs := p.OutOfReach(); len(refs) > 0 {
		r.Add(finding.Warning, check.Subject{}, enumerate(refs)+": left in the cluster, since you may not read or delete them",
			"ask an administrator to run: "+deleteCommand(refs, p.Bundle.Namespace))
	}
}

// DescribeUnrecorded words the warning about objects that were deployed for a release and that its record lacks.
func DescribeUnrecorded(refs []bundle.Ref, b *bundle.Bundle) (message, fix string) {
	message = fmt.Sprintf("%s: deployed for release %s, but in none of its records, so never updated or pruned", enumerate(refs), b.Release)
	return message, "put the component back in the file, or run: " + deleteCommand(refs, b.Namespace)
}

func enumerate(refs []bundle.Ref) string { return phrase.Enumerate(names(refs)) }

func deleteCommand(refs []bundle.Ref, namespace string) string {
	return fmt.Sprintf("kubectl delete -n %s %s", namespace, strings.ToLower(strings.Join(names(refs), " ")))
}

func names(refs []bundle.Ref) []string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.String()
	}
	return names
}
