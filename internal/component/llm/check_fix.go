package llm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/fit"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/sizing"
)

// fix offers the nearest changes that are known to work: other flags, another split, and another number of cards.
func (l *launch) fix(o outcome) string {
	if o.Cause == fit.CauseSlices {
		return "set accelerators: 1, or select nodes with whole cards"
	}
	var fixes []string
	if o.Remedy != nil {
		fixes = append(fixes, "set "+strings.Join(o.Remedy.Args, " ")+" in args")
	}
	if o.Cause != fit.CauseContextLimit && o.Cause != fit.CauseDType || o.Remedy == nil {
		fixes = append(fixes, l.otherLayouts(o)...)
	}
	switch {
	case len(fixes) > 0:
		return strings.Join(fixes, "; or ")
	case o.Cause == fit.CauseShare:
		return "select nodes with whole cards, or give the engine a smaller share of the memory"
	case o.Cause == fit.CauseHardware:
		return "select nodes with newer cards, or use a checkpoint in another format"
	}
	const otherwise = "use larger cards or a quantised checkpoint"
	if needed := sizing.Needed(o.setup); needed > o.pool.Size() && o.pool.Size() > 0 {
		return fmt.Sprintf("it takes %d accelerators of this kind, and its nodes have %d; add some, or %s", needed, o.pool.Size(), otherwise)
	}
	return "no layout of these cards is known to hold it; " + otherwise
}

func (l *launch) otherLayouts(o outcome) []string {
	count, setup := o.Layout.Accelerators(), o.setup
	setup.Engine = setup.Engine.WithoutLayout()
	options := setup.Options(o.pool.PerNode(), o.pool.Size())
	// Without a card, all that can be said is that a layout breaks no rule.
	works := func(option fit.Option) bool {
		return option.Verdict == fit.Fits || option.Cause == fit.CauseNoMemory && o.Cause == fit.CauseLayout
	}
	var chosen []fit.Option
	if setup.Layout = setup.BestLayout(count, max(l.perPod(), 1)); o.Cause == fit.CauseLayout && works(setup.Option()) {
		chosen = append(chosen, setup.Option())
	}
	// The nearest is the fewest cards that do; after a slip in the split, the number closest to the one that was typed.
	if o.Cause == fit.CauseLayout {
		slices.SortStableFunc(options, func(a, b fit.Option) int {
			return distance(a.Layout.Accelerators(), count) - distance(b.Layout.Accelerators(), count)
		})
	}
	options = slices.DeleteFunc(options, func(option fit.Option) bool {
		return option.Layout == o.Layout || option.Layout == setup.Layout && len(chosen) > 0
	})
	if i := slices.IndexFunc(options, func(option fit.Option) bool { return works(option) || o.Remedy == nil && option.Remedy != nil }); i >= 0 {
		chosen = slices.Insert(chosen, 0, options[i])
	}

	var fixes []string
	for _, option := range chosen {
		keys := sizing.KeysFor(o.pool, l.Engine, option)
		flags := keys.Args
		keys.Args = nil
		lines := keys.Lines()
		if keys.Pods == 1 && l.perPod() > 0 && count > l.perPod() {
			lines = slices.Insert(lines, 0, "pods: 1")
		}
		if flags != nil {
			lines = append(lines, strings.Join(flags, " ")+" in args")
		}
		fixes = append(fixes, "set "+phrase.Enumerate(lines))
	}
	return fixes
}

func distance(a, b int) int { return max(a-b, b-a) }
