package deploy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/health"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/stats"
)

// afterFailure undoes a run whose wait has failed, or says how to. The run has failed either way.
func (r *run) afterFailure(ctx context.Context, p *proposal, done progress, result *Result, failure error) error {
	if p.isDelete() {
		return failure
	}
	switch good := p.lastGood(); {
	case r.RollbackOnFailure:
		return r.rollBackFailure(ctx, good, result, failure)
	case good == 0:
		return fmt.Errorf("%w%s", failure, describeHeldCards(p.plan, done))
	case good == result.Revision:
		return failure
	default:
		return fmt.Errorf("%w%s\nTo return to the last revision that was ready: kubectl mlplat rollback %s --to %d -n %s",
			failure, describeWhatServes(p.plan, done), result.Release, good, result.Namespace)
	}
}

// describeHeldCards says which accelerators the components that are not ready sit on, and how to free them. It may be empty.
func describeHeldCards(p *plan.Plan, done progress) string {
	var lines, holders []string
	for _, component := range done.components {
		if component.Phase == health.Ready {
			continue
		}
		for _, change := range p.Changes {
			if change.Component != component.Name {
				continue
			}
			if held := describeCardsOf(change, done.placement.Current); held != "" {
				lines, holders = append(lines, held), append(holders, component.Name)
			}
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return fmt.Sprintf("\nWhat is not ready still holds accelerators:\n  %s\nFree them with 'kubectl mlplat stop %s %s -n %s', "+
		"or remove the release with 'kubectl mlplat delete %[2]s -n %[4]s'",
		strings.Join(lines, "\n  "), p.Bundle.Release, strings.Join(slices.Compact(holders), " "), p.Bundle.Namespace)
}

// describeCardsOf gives "StatefulSet/q-0 holds 8 nvidia.com/gpu on gpu-1, with 1 of 2 pods placed", or "" if it holds none.
func describeCardsOf(workload *plan.Change, pods []*corev1.Pod) string {
	cards, nodes, placed := stats.Resources{}, map[string]bool{}, 0
	for _, pod := range pods {
		hasEnded := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if kinds.WorkloadOf(pod) == workload.Ref() && pod.Spec.NodeName != "" && !hasEnded {
			cards.Add(stats.FootprintOf(pod).Requests)
			nodes[pod.Spec.NodeName] = true
			placed++
		}
	}
	var amounts []string
	for _, name := range slices.Sorted(maps.Keys(cards)) {
		if device.IsAccelerator(name) && cards[name] > 0 {
			amounts = append(amounts, fmt.Sprintf("%d %s", cards[name], name))
		}
	}
	if len(amounts) == 0 {
		return ""
	}
	sets, _ := kinds.PodSets(workload.Manifest) // the checks have read it
	return fmt.Sprintf("%s holds %s on %s, with %d of %s placed", workload.Ref(), phrase.Enumerate(amounts),
		phrase.Enumerate(slices.Sorted(maps.Keys(nodes))), placed, phrase.Count(kinds.CountPods(sets), "pod"))
}
