package plan_test

import (
	"slices"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/test/planfixture"
)

func TestARouteMovesOnlyToAServiceWithReadyPods(t *testing.T) {
	const from = `apps: {web: {image: a, ingress: {host: a.example}}}`
	for to, name := range map[string]string{
		`apps: {web: {image: b, ingress: {host: a.example}, service: {name: site}}}`: "web",
		`apps: {site: {image: a, ingress: {host: a.example}}}`:                       "site",
	} {
		p := planfixture.Plan(planfixture.Update(t, from, to))
		route := p.Write(bundle.Ref{Kind: kinds.Ingress, Name: name})
		is := func(wanted *plan.Operation) func(*plan.Operation) bool {
			return func(op *plan.Operation) bool { return op == wanted }
		}
		podsAreReady := func(op *plan.Operation) bool {
			return op.Verb == plan.AwaitReady && slices.Contains(op.Workloads, bundle.Ref{Kind: kinds.Deployment, Name: name})
		}
		if !route.Follows(is(p.Write(bundle.Ref{Kind: kinds.Service, Name: "site"}))) || !route.Follows(podsAreReady) {
			t.Errorf("%s: the route may come before its Service or its pods", to)
		}
		if !p.Write(bundle.Ref{Kind: kinds.Service, Name: "web"}).Follows(is(route)) {
			t.Errorf("%s: the old Service may go before the route has moved", to)
		}
	}
}
