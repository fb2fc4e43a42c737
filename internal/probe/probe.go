// Package probe sends real requests to a component's pods. It goes through the API server, so it needs no route to them.
package probe

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
)

// DefaultTimeout is the time that one pod gets to answer. An engine may compile kernels for its first request.
const DefaultTimeout = 2 * time.Minute

// Result is how one pod answered. Scripts depend on its JSON form.
type Result struct {
	Component string `json:"component"`
	// Instance is the role and its number, as logs and restart take it.
	Instance string `json:"instance"`
	// Pod is empty for a workload that has no ready one.
	Pod string `json:"pod"`
	Reply
	// Error says why the pod failed. It is empty if it passed.
	Error string `json:"error,omitempty"`
}

// Reply is what came back.
type Reply struct {
	// Request is the kind of request: chat, completion, embedding, rerank, or a method and a path.
	Request string `json:"request"`
	Answer  string `json:"answer"`
	// The measures are nil where the answer was not streamed, or too short to tell.
	SecondsToFirstToken *float64 `json:"secondsToFirstToken"`
	TokensPerSecond     *float64 `json:"tokensPerSecond"`
}

// Prober tests components.
type Prober struct {
	Client *kube.Client
	// Timeout is for each pod. Zero means DefaultTimeout.
	Timeout time.Duration
}

// Test asks each ready pod of a component's workloads in the bundle, its routers last.
// A wrong answer is a Result; the error is for a test that could not be made.
func (p Prober) Test(ctx context.Context, b *bundle.Bundle, name string) ([]Result, error) {
	component, err := b.FindComponent(name)
	if err != nil {
		return nil, err
	}
	key, err := p.readKey(ctx, b.Namespace, component.API)
	if err != nil {
		return nil, err
	}
	// Without a selector, since pods that were adopted or come from a manifest lack our labels.
	pods, err := p.Client.Core.Pods(b.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing the pods of %s: %w", name, err)
	}
	targets := targetsOf(b, component, pods.Items)
	results := make([]Result, len(targets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(kube.PodParallelism)
	for i, t := range targets {
		group.Go(func() (err error) {
			results[i], err = p.test(ctx, component, t, key)
			return err
		})
	}
	return results, group.Wait()
}

func (p Prober) readKey(ctx context.Context, namespace string, api *bundle.API) (string, error) {
	if api == nil || api.Key == nil {
		return "", nil
	}
	secret, err := p.Client.Core.Secrets(namespace).Get(ctx, api.Key.Secret, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("reading the API key: %w", err)
	}
	return strings.TrimSpace(string(secret.Data[api.Key.Key])), nil
}

func (p Prober) test(ctx context.Context, component *bundle.Component, t target, key string) (Result, error) {
	result := Result{Component: component.Name, Instance: t.part.String()}
	if t.pod == nil {
		result.Error = "no pod is ready; 'kubectl mlplat status' says why"
		return result, nil
	}
	result.Pod = t.pod.Name
	timeout := cmp.Or(p.Timeout, DefaultTimeout)
	asking, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	address, err := p.Client.ForwardPort(asking, t.pod, t.port)
	if err != nil {
		return result, fmt.Errorf("forwarding a port of pod %s: %w", t.pod.Name, err)
	}
	s := newServer(t.scheme, address, key)
	result.Reply, err = ask(asking, s, component, t)
	switch {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case err != nil && asking.Err() != nil:
		result.Error = fmt.Sprintf("no whole answer within %s", timeout)
	case err != nil:
		result.Error = s.hideKey(err.Error())
	}
	return result, nil
}

func ask(ctx context.Context, s server, component *bundle.Component, t target) (Reply, error) {
	verify := ptr.Deref(component.Verify, bundle.Verify{})
	switch api := component.API; {
	case api != nil && api.HealthOnly[t.part.Role] != "":
		return s.askPlainly(ctx, bundle.Verify{Path: api.HealthOnly[t.part.Role]})
	case api != nil && verify.Path == "":
		return s.askModel(ctx, api.Model, verify)
	default:
		verify.Path = cmp.Or(verify.Path, t.healthPath, "/")
		return s.askPlainly(ctx, verify)
	}
}

// Failure names each pod that failed, with exit.NotReady. It is nil if there is none.
func Failure(results []Result) error {
	var lines []string
	for _, result := range results {
		name := result.Instance
		if result.Pod != "" {
			name += " (pod " + result.Pod + ")"
		}
		if result.Error != "" {
			lines = append(lines, name+": "+result.Error)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return exit.Errorf(exit.NotReady, "%d of %s failed:\n  %s", len(lines), phrase.Count(len(results), "test request"), strings.Join(lines, "\n  "))
}
