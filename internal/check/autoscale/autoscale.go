// Package autoscale finds autoscalers whose metrics nothing in the cluster serves.
package autoscale

import (
	"context"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// metricsAPI is an API group that autoscalers read, and what commonly serves it.
type metricsAPI struct{ group, provider string }

// Check is the check named autoscale.
func Check() check.Check {
	return check.Check{Name: "autoscale", Run: run, Applies: func(in *check.Inspection) bool { return len(autoscalers(in)) > 0 }}
}

func autoscalers(in *check.Inspection) []*plan.Change {
	return slices.DeleteFunc(slices.Clone(in.Plan.Changes), func(change *plan.Change) bool {
		return change.Ref().Kind != kinds.Autoscaler || change.Action == plan.Deleted
	})
}

// run only warns: the pods serve all the same, and scaling starts once the API is there.
func run(ctx context.Context, in *check.Inspection, r *check.Report) error {
	faultOf := check.OncePerKey(func(group string) (string, error) { return apiFault(ctx, in, group) })
	for _, change := range autoscalers(in) {
		autoscaler, err := bundle.As[autoscalingv2.HorizontalPodAutoscaler](change.Manifest)
		if err != nil {
			continue // The check named admission reports it.
		}
		for _, api := range apisFor(autoscaler.Spec.Metrics) {
			fault, err := faultOf(api.group)
			if fault != "" {
				r.Add(finding.Warning, check.SubjectOf(change),
					fmt.Sprintf("the metrics API %s %s, so the autoscaler cannot follow the load", api.group, fault),
					fmt.Sprintf("have %s installed and running, or set a fixed count instead", api.provider))
			}
			if err := r.Tolerate(err); err != nil {
				return err
			}
		}
	}
	return nil
}

func apisFor(metrics []autoscalingv2.MetricSpec) (apis []metricsAPI) {
	if len(metrics) == 0 {
		// Kubernetes then goes by CPU.
		metrics = []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType}}
	}
	for _, metric := range metrics {
		api := metricsAPI{"metrics.k8s.io", "metrics-server"}
		switch metric.Type {
		case autoscalingv2.PodsMetricSourceType, autoscalingv2.ObjectMetricSourceType:
			api = metricsAPI{"custom.metrics.k8s.io", "an adapter such as prometheus-adapter"}
		case autoscalingv2.ExternalMetricSourceType:
			api = metricsAPI{"external.metrics.k8s.io", "an adapter such as prometheus-adapter or KEDA"}
		}
		if !slices.Contains(apis, api) {
			apis = append(apis, api)
		}
	}
	return apis
}

// apiFault is empty for an API that answers.
func apiFault(ctx context.Context, in *check.Inspection, group string) (string, error) {
	version, err := check.ServedVersion(ctx, in.Client, group)
	if err != nil {
		return "", err
	}
	if version == "" {
		return "is not in the cluster", nil
	}
	_, err = check.GetJSON(ctx, in.Client, group, version)
	if apierrors.IsServiceUnavailable(err) {
		return "is registered but does not answer", nil
	}
	return "", check.RequestFailed("look up the API "+group, err)
}
