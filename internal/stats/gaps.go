package stats

import (
	"cmp"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/phrase"
)

// gaps records what a report lacks, to be told to the user once however many namespaces share it.
type gaps struct {
	// onlyIn lists the namespaces that were read when the whole cluster could not be.
	onlyIn []string
	// forbidden and absent are namespaces that the user asked for.
	forbidden, absent []string

	usageErr, quotaErr, nodesErr, podsErr error

	// The running pods and ready nodes for which the metrics API had nothing.
	unmeasuredPods, unmeasuredNodes int
	podsWithDRA                     int
}

func (g *gaps) merge(other gaps) {
	g.absent = append(g.absent, other.absent...)
	g.usageErr = cmp.Or(g.usageErr, other.usageErr)
	g.quotaErr = cmp.Or(g.quotaErr, other.quotaErr)
	g.unmeasuredPods += other.unmeasuredPods
	g.podsWithDRA += other.podsWithDRA
}

// notePod records what the sums will leave out for pod.
func (g *gaps) notePod(pod Pod) {
	if pod.UsesDRA {
		g.podsWithDRA++
	}
}

func (g gaps) warnings() []string {
	var warnings []string
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }

	if len(g.onlyIn) > 0 {
		warn("partial view: you may not list pods across the cluster, so this shows only %s", abbreviate(g.onlyIn))
	}
	if len(g.forbidden) > 0 {
		warn("partial view: you may not list pods in %s", abbreviate(g.forbidden))
	}
	for _, namespace := range g.absent {
		warn("namespace %s does not exist", namespace)
	}
	if g.podsErr != nil {
		warn("what is held and free is unknown: you may not list pods across the cluster")
	}
	switch {
	case apierrors.IsNotFound(g.usageErr):
		warn("usage is unknown: the cluster has no metrics API (metrics-server provides one)")
	case apierrors.IsServiceUnavailable(g.usageErr):
		warn("usage is unknown: the metrics API is unavailable")
	case g.usageErr != nil:
		warn("usage is unknown: cannot read metrics: %s", causeOf(g.usageErr))
	}
	if g.unmeasuredPods > 0 {
		warn("usage is partly unknown: no metrics for %s", phrase.Count(g.unmeasuredPods, "running pod"))
	}
	if g.unmeasuredNodes > 0 {
		warn("usage is partly unknown: no metrics for %s", phrase.Count(g.unmeasuredNodes, "node"))
	}
	if g.quotaErr != nil {
		warn("quota shares are unknown: cannot read ResourceQuotas: %s", causeOf(g.quotaErr))
	}
	if g.nodesErr != nil {
		warn("shares of a node are unknown: cannot read nodes: %s", causeOf(g.nodesErr))
	}
	if g.podsWithDRA > 0 {
		warn("devices claimed by Dynamic Resource Allocation are not counted (%s)", phrase.Count(g.podsWithDRA, "pod"))
	}
	return warnings
}
