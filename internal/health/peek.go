package health

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/internal/health/crashlog"
	"github.com/mlplat/kubectl-mlplat/internal/redact"
)

const (
	// firstPeek spares a quick start any reading of logs. The pause then doubles, up to slowestPeek.
	firstPeek, slowestPeek = 10 * time.Second, time.Minute
	// peeksAtOnce bounds the requests of a large release.
	peeksAtOnce = 5
)

// peekAtLogs looks for errors in the containers that run without turning ready, until ctx ends.
// A server whose core has died looks like one that is loading, and the wait for that may be half an hour.
func (t *Tracker) peekAtLogs(ctx context.Context) {
	for pause := firstPeek; ; pause = min(2*pause, slowestPeek) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		t.mu.Lock()
		pods := t.view.slowPods()
		t.mu.Unlock()
		found := map[types.UID]string{}
		for _, pod := range pods[:min(len(pods), peeksAtOnce)] {
			found[pod.UID] = t.firstError(ctx, pod)
		}
		t.update(func() { t.view.loggedErrors = found })
	}
}

// slowPods returns, for each unfinished workload, one pod that runs and is not ready.
func (v *view) slowPods() []*corev1.Pod {
	var pods []*corev1.Pod
	for _, planned := range v.planned {
		r := v.rollouts[planned.ref]
		if r == nil || r.Done() || !replacesPods(r) {
			continue
		}
		current, _ := v.podsOf(r)
		for _, pod := range current {
			if runningUnready(pod) != nil {
				pods = append(pods, pod)
				break
			}
		}
	}
	return pods
}

// firstError is empty if the log has none, or cannot be read.
func (t *Tracker) firstError(ctx context.Context, pod *corev1.Pod) string {
	ctx, cancel := context.WithTimeout(ctx, explainTimeout)
	defer cancel()
	log, err := t.readRun(ctx, pod, runningUnready(pod).Name, false)
	if err != nil || len(crashlog.Read(log).FirstError) == 0 {
		return ""
	}
	return fmt.Sprintf("%.*s", logLineLength, crashlog.Read(redact.ForPod(ctx, t.client, pod)(log)).Summary())
}

// loggedCause is never permanent, since a program may get over an error.
func (v *view) loggedCause(pod *corev1.Pod) (cause, bool) {
	logged := v.loggedErrors[pod.UID]
	return cause{reason: "not ready, and its log has an error", detail: logged}, logged != "" && runningUnready(pod) != nil
}
