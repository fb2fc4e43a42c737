package apply

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/nodeport"
)

// PortError means that the server refused a node port which the checks had found good, and that the run was undone.
type PortError struct{ Refusal error }

func (e *PortError) Error() string { return e.Refusal.Error() }
func (e *PortError) Unwrap() error { return e.Refusal }

// claimPorts writes the Services that gain a node port before anything else. No check can reserve a port,
// and at this point losing one to somebody else can still be undone.
func (x *execution) claimPorts(ctx context.Context) error {
	h := &handover{execution: x, held: x.heldPorts(), touched: map[*Change]bool{}}
	err := h.run(ctx)
	if !nodeport.IsTaken(err) && !nodeport.IsOutOfRange(err) {
		return err
	}
	if undoErr := h.undo(ctx); undoErr != nil {
		return fmt.Errorf("%w; undoing the run failed too, so deploy again: %w", err, undoErr)
	}
	return &PortError{Refusal: err}
}

// handover moves node ports to their planned Services, some of which may have to get theirs from each other.
type handover struct {
	*execution
	held    map[int64]*Change
	touched map[*Change]bool
}

func (h *handover) run(ctx context.Context) error {
	pending := slices.DeleteFunc(h.With(Created, Updated), func(c *Change) bool {
		return !slices.ContainsFunc(nodePorts(c.Manifest), func(port int64) bool { return h.held[port] != c })
	})
	for len(pending) > 0 {
		free := slices.DeleteFunc(slices.Clone(pending), func(c *Change) bool { return h.blocker(c) != nil })
		var err error
		if len(free) > 0 {
			err = h.writeAll(ctx, free)
		} else {
			err = h.unblock(ctx, pending)
		}
		if err != nil {
			return err
		}
		pending = slices.DeleteFunc(pending, func(c *Change) bool { return c.Done })
	}
	return nil
}

// blocker returns a Service of ours that still holds a port which the change needs.
func (h *handover) blocker(change *Change) *Change {
	for _, port := range nodePorts(change.Manifest) {
		if holder := h.held[port]; holder != nil && holder != change && !h.touched[holder] {
			return holder
		}
	}
	return nil
}

// unblock frees a port, by its holder's own update where that is possible yet.
func (h *handover) unblock(ctx context.Context, pending []*Change) error {
	for _, change := range pending {
		if holder := h.blocker(change); holder.Action == Updated && h.blocker(holder) == nil {
			return h.writeAll(ctx, []*Change{holder})
		}
	}
	holder := h.blocker(pending[0])
	h.touched[holder] = true
	return h.letGo(ctx, holder)
}

func (h *handover) writeAll(ctx context.Context, changes []*Change) error {
	err := h.touch(ctx, changes, h.writeOnce)
	if IsOverQuota(err) {
		if err := h.freeQuota(ctx); err != nil {
			return err
		}
	} else if !IsQuotaUncounted(err) {
		return err
	}
	return h.touch(ctx, slices.DeleteFunc(slices.Clone(changes), func(c *Change) bool { return c.Done }), h.write)
}

// touch makes changes, and notes them for undo.
func (h *handover) touch(ctx context.Context, changes []*Change, do func(context.Context, *Change) error) error {
	err := h.each(ctx, changes, do)
	for _, change := range changes {
		if change.Done {
			h.touched[change] = true
		}
	}
	return err
}

// letGo makes a Service ClusterIP, the only way to free its ports that keeps its address.
func (h *handover) letGo(ctx context.Context, change *Change) error {
	change.contested = true
	if _, err := h.client.Patch(ctx, h.Bundle.Namespace, change.Ref(), types.MergePatchType, []byte(`{"spec":{"type":"ClusterIP"}}`), kube.ApplyOptions{}); err != nil {
		return fmt.Errorf("freeing the node ports of %s: %w", change.Ref(), err)
	}
	return nil
}

// undo frees every port that the run took, and then gives each Service its old ones back.
func (h *handover) undo(ctx context.Context) error {
	touched := slices.Collect(maps.Keys(h.touched))
	freeErr := h.each(ctx, touched, func(ctx context.Context, change *Change) error {
		gone := change.Done && change.Action == Deleted
		change.Done = false
		switch {
		case gone:
			return nil
		case change.Live == nil:
			return h.client.Delete(ctx, change.Result)
		default:
			return h.letGo(ctx, change)
		}
	})
	return errors.Join(freeErr, h.each(ctx, touched, func(ctx context.Context, change *Change) error {
		if change.Live == nil {
			return nil
		}
		_, err := h.client.Apply(ctx, h.Bundle.Namespace, Content(change.Live), kube.ApplyOptions{Force: true})
		return err
	}))
}
