package release

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// outcomeGrace is how long an outcome may trail the freeing of its run's lock, which is enough for several tries.
const outcomeGrace = 5 * time.Second

// SetOutcome records how far a revision got. A write that comes late, or twice, changes nothing that has happened since.
func (s Store) SetOutcome(ctx context.Context, record Record, outcome Outcome) error {
	patch := fmt.Appendf(nil, `[
		{"op": "test", "path": "/metadata/uid", "value": %q},
		{"op": "test", "path": %[2]q, "value": %q},
		{"op": "replace", "path": %[2]q, "value": %[4]q}
	]`, record.uid, "/metadata/labels/"+strings.ReplaceAll(labelOutcome, "/", "~1"), Pending, outcome)
	_, err := s.secrets().Patch(ctx, SecretName(s.Release, record.Number), types.JSONPatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
	if err != nil && (!apierrors.IsInvalid(err) || s.mayBePending(ctx, record)) {
		return fmt.Errorf("marking revision %d as %s: %w", record.Number, outcome, err)
	}
	return nil
}

// mayBePending tells a patch that was refused from one whose tests failed, which get the same status.
func (s Store) mayBePending(ctx context.Context, record Record) bool {
	history, err := s.History(ctx)
	current, _ := history.Find(record.Number)
	return err != nil || current.uid == record.uid && current.Outcome == Pending
}

// Settled is History for a run that has taken a lock which another has freed. That one may still be storing its outcome,
// so a pending revision counts as unfinished only after a grace. Settled calls onWait if it has to wait.
func (s Store) Settled(ctx context.Context, onWait func(revision int)) (History, error) {
	history, err := s.History(ctx)
	if history.IsPending() {
		onWait(history.LatestNumber())
	}
	for deadline := time.Now().Add(outcomeGrace); history.IsPending() && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(askEvery):
			history, err = s.History(ctx)
		}
	}
	return history, err
}

// IsPending reports whether the newest revision has no outcome yet.
func (h History) IsPending() bool { return len(h) > 0 && h[len(h)-1].Outcome == Pending }
