package health

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// podServer serves pods that lack our labels, as adopted ones do.
type podServer struct {
	typedcorev1.PodInterface
	pods    []corev1.Pod
	refusal error
	events  *watch.RaceFreeFakeWatcher
}

func (s *podServer) List(_ context.Context, options metav1.ListOptions) (*corev1.PodList, error) {
	if options.LabelSelector != "" {
		return &corev1.PodList{}, nil
	}
	return &corev1.PodList{Items: s.pods}, s.refusal
}

func (s *podServer) Watch(context.Context, metav1.ListOptions) (watch.Interface, error) {
	return s.events, nil
}

type podCore struct {
	typedcorev1.CoreV1Interface
	server *podServer
}

func (c podCore) Pods(string) typedcorev1.PodInterface { return c.server }

func TestWaitingForPodsToLeave(t *testing.T) {
	// The default handlers pace errors by the real clock.
	handlers := utilruntime.ErrorHandlers
	utilruntime.ErrorHandlers = nil
	t.Cleanup(func() { utilruntime.ErrorHandlers = handlers })

	const grace, step = time.Minute, 50 * time.Second
	gone, settled := (*Tracker).AwaitGone, (*Tracker).AwaitSettled
	for name, tt := range map[string]struct {
		await func(*Tracker, context.Context, []bundle.Ref) error
		// leaving is how many of the three pods go, one at each step.
		leaving       int
		refusal       error
		timeout, took time.Duration
		timesOut      bool
	}{
		"all must go":               {await: gone, leaving: 3, timeout: time.Hour, took: 3 * step},
		"the unready one may stay":  {await: settled, leaving: 3, timeout: time.Hour, took: 2 * step},
		"one is on a dead node":     {await: gone, leaving: 2, timeout: time.Hour, took: 2*step + grace + exitAllowance},
		"the deadline passes":       {await: gone, timeout: step, took: step, timesOut: true},
		"the pods cannot be listed": {await: gone, timeout: time.Hour, refusal: apierrors.NewForbidden(corev1.Resource("pods"), "", errors.New("no"))},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				defer time.Sleep(time.Hour) // lets the goroutines end
				ctx, cancel := context.WithTimeout(t.Context(), tt.timeout)
				defer cancel()
				workload := parse(t, "StatefulSet", "spec: {replicas: 1}")
				server := &podServer{refusal: tt.refusal, events: watch.NewRaceFreeFake()}
				for _, name := range []string{"a", "b", "c"} {
					owner := metav1.OwnerReference{Kind: "StatefulSet", Name: workload.GetName(), Controller: new(true)}
					server.pods = append(server.pods, corev1.Pod{
						ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: []metav1.OwnerReference{owner}},
						Spec:       corev1.PodSpec{TerminationGracePeriodSeconds: new(int64(grace.Seconds()))},
					})
				}
				go func() {
					for _, pod := range server.pods[:tt.leaving] {
						time.Sleep(step)
						server.events.Delete(&pod)
					}
				}()
				client := &kube.Client{Typed: kube.Typed{Core: podCore{server: server}}}
				tracker := NewTracker(ctx, client, &bundle.Bundle{Release: "shop"}, LiveOf(workload), nil)

				start := time.Now()
				err := tt.await(tracker, ctx, []bundle.Ref{bundle.RefOf(workload)})
				if took := time.Since(start).Round(time.Second); took != tt.took {
					t.Errorf("it took %s by the fake clock, want %s", took, tt.took)
				}
				if (err != nil) != tt.timesOut || err != nil && exit.CodeOf(err) != exit.NotReady {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}
