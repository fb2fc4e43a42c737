package llm

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/fit"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/sizing"
)

// outcome is what happens to a launch on one kind of card.
type outcome struct {
	pool  sizing.Pool
	setup fit.Setup
	fit.Option
}

// judge reports how the model fares on each kind of card that its pods could get.
func (l *launch) judge(in *check.Inspection, source modelSource) error {
	if source.cause != "" {
		l.add(source.severity, "model", source.cause, source.fix)
	}
	setup := fit.Setup{Engine: l.engine, Layout: l.engine.Layout().Complete(), PerPod: l.perPod()}
	if l.Engine == EngineLlamaCPP {
		setup.Layout.Pipeline = max(l.perPod(), 1)
	}
	if source.files != nil {
		var err error
		if setup.Model, err = l.engine.Load(*source.files); err != nil {
			l.add(finding.Unknown, "model", "not checked: "+err.Error(), useModelInfo)
		}
	}
	pools, whyNoCard, err := l.pools(in)
	if err != nil {
		return err
	}
	var outcomes []outcome
	for _, pool := range pools {
		setup.Card = pool.Card
		outcomes = append(outcomes, outcome{pool, setup, setup.Option()})
	}
	order := []fit.Verdict{fit.Fits, fit.Tight, fit.Unknown, fit.No}
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return slices.Index(order, a.Verdict) - slices.Index(order, b.Verdict) })

	if l.OwnCommand {
		source.doubt = "its own command may start the engine otherwise"
	}
	l.reportBest(outcomes[0], source.doubt, whyNoCard)
	if outcomes[0].Verdict != fit.No {
		l.reportOthers(outcomes, pools)
	}
	return nil
}

func (l *launch) perPod() int {
	limit := l.container.Resources.Limits[corev1.ResourceName(l.Resource)]
	return int(limit.Value())
}

// usesCPU reports whether the engine has no accelerator at all, neither from a device plugin nor from a claim.
func (l *launch) usesCPU() bool { return l.perPod() == 0 && len(l.container.Resources.Claims) == 0 }

// pools returns at least one. Where the nodes do not say what their cards are, the stack file may.
func (l *launch) pools(in *check.Inspection) (pools []sizing.Pool, whyNoCard string, err error) {
	if l.usesCPU() {
		return []sizing.Pool{{}}, "", nil
	}
	trials, err := in.Trials()
	if err != nil {
		return nil, "", err
	}
	pod, resource := trials[l.workload].Pod, corev1.ResourceName(l.Resource)
	nodes, err := in.EligibleNodes(pod)
	if l.perPod() > 0 {
		pools = sizing.Pools(nodes, resource)
	}
	switch {
	case err != nil:
		whyNoCard = "the nodes cannot be listed"
	case l.perPod() == 0:
		whyNoCard = "it is not known which devices a claim will get"
	case len(pools) == 0:
		whyNoCard = "no node can take the pods"
	default:
		whyNoCard = "the nodes' labels do not give their cards' memory"
	}
	if len(pools) == 0 {
		pools = []sizing.Pool{{Card: sizing.FromLabels(pod.Spec.NodeSelector, resource)}}
	}
	stated, unstated := sizing.Named(l.Product, l.Memory)
	for i := range pools {
		card := &pools[i].Card
		if card.Memory == 0 && unstated == nil {
			card.Card, card.Product, card.Partition = stated.Card, stated.Product, cmp.Or(card.Partition, stated.Partition)
		}
		l.limitToPortion(card)
	}
	return pools, whyNoCard, check.UnlessAnswer(err)
}

// limitToPortion shrinks a card to the part of it that the pod asks HAMi for.
func (l *launch) limitToPortion(card *device.Accelerator) {
	portion := device.MemoryPortion(card.Resource)
	mebibytes, percent := l.container.Resources.Limits[portion], l.container.Resources.Limits[portion+"-percentage"]
	if bytes := cmp.Or(mebibytes.Value()<<20, card.Memory*percent.Value()/100); bytes > 0 && (bytes < card.Memory || card.Memory == 0) {
		card.Memory, card.Usable, card.Sharing = bytes, bytes, device.HAMi
	}
}

// reportBest is about the card on which the model fares best.
func (l *launch) reportBest(best outcome, doubt, whyNoCard string) {
	key := "accelerators"
	if best.Remedy != nil && l.engine.HasFlag(best.Remedy.Args[0]) {
		key = "args"
	}
	switch {
	case best.Verdict == fit.No && doubt != "" && best.Cause != fit.CauseSlices:
		l.add(finding.Warning, key, fmt.Sprintf("%s would not start%s: %s; but %s", l.Model, best.where(), best.Reason, doubt), l.fix(best))
	case best.Verdict == fit.No:
		l.add(finding.Error, key, fmt.Sprintf("%s cannot start%s: %s", l.Model, best.where(), best.Reason), l.fix(best))
	case best.Verdict == fit.Tight:
		l.add(finding.Warning, key, fmt.Sprintf("%s is tight%s: %s", l.Model, best.where(), best.Reason), l.fix(best))
	case best.Verdict == fit.Fits, best.setup.Model == nil, l.usesCPU():
	case best.Cause == fit.CauseNoMemory:
		l.add(finding.Unknown, key, "not checked against the accelerator's memory: "+whyNoCard, "state the card, as in acceleratorProduct: H100")
	default:
		l.add(finding.Unknown, "model", "not checked: "+best.Reason, "silence this with --skip-check model")
	}
}

// reportOthers is about the other cards on which the scheduler may put the pods.
func (l *launch) reportOthers(outcomes []outcome, pools []sizing.Pool) {
	best := outcomes[0]
	fix := "give the " + best.pool.Name() + " nodes a label, and add it as a nodeSelector"
	if key, value := best.pool.Selector(pools); key != "" {
		fix = "add " + sizing.SelectorLine(key, value)
	}
	worst := outcomes[len(outcomes)-1]
	switch {
	case worst.Verdict == fit.No || worst.Verdict == fit.Tight && best.Verdict == fit.Fits:
		l.add(finding.Warning, "nodeSelector", fmt.Sprintf("only some of its nodes can hold %s, and a pod may land on %s; there, %s",
			l.Model, worst.nodes()+" ("+worst.pool.Name()+")", worst.Reason), fix)
	case len(pools) > 1 && l.perPod() > 0 && best.Layout.Accelerators() > l.perPod():
		var names []string
		for _, pool := range pools {
			names = append(names, pool.Name())
		}
		l.add(finding.Warning, "nodeSelector", fmt.Sprintf("one instance could span unlike cards (%s), and would then be held to the smallest and slowest",
			phrase.Enumerate(names)), fix)
	case worst.Verdict == fit.Unknown && best.Verdict != fit.Unknown:
		l.add(finding.Unknown, "nodeSelector", fmt.Sprintf("not checked on %s: %s", worst.nodes(), worst.Reason), fix)
	}
}

// where is " on 2 x H100", or "" if the card is not known.
func (o outcome) where() string {
	if o.pool.Card.Name == "" && o.pool.Card.Memory == 0 {
		return ""
	}
	return fmt.Sprintf(" on %d x %s", o.Layout.Accelerators(), o.pool.Name())
}

func (o outcome) nodes() string {
	var names []string
	for _, node := range o.pool.Nodes {
		names = append(names, node.Name)
	}
	return phrase.Enumerate(names)
}
