package stats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/stats/activity"
)

var errNoExporter = errors.New("found no exporter of NVIDIA's, Ascend's or AMD's")

// exporterSelectors match the labels that the vendors' own charts and operators give to their exporters.
func exporterSelectors() []string {
	return []string{
		"app in (nvidia-dcgm-exporter,dcgm-exporter,npu-exporter)",
		"app.kubernetes.io/name in (dcgm-exporter,gke-managed-dcgm-exporter,npu-exporter,metrics-exporter)",
	}
}

// exporterNamespaces are where to look for a user who may not list pods across the cluster.
func exporterNamespaces() []string {
	return []string{"gpu-operator", "nvidia-gpu-operator", "npu-exporter", "kube-amd-gpu", "monitoring", "kube-system"}
}

// exporterPod has no port if it only looks like an exporter.
type exporterPod activity.Exporter

func (e exporterPod) key() objectKey { return objectKey{e.Namespace, e.Pod} }

func exporterCollection(namespace, selector string) collection[corev1.Pod, exporterPod] {
	at := address{
		api: coreAPI, resource: "pods", namespace: namespace,
		labelSelector: selector, fieldSelector: "status.phase=Running", fromCache: true,
	}
	return maskedCollection(at, exporterOf, "metadata.namespace", "metadata.name", "metadata.labels", "spec.nodeName",
		"spec.containers.name", "spec.containers.image", "spec.containers.ports")
}

func exporterOf(pod *corev1.Pod) exporterPod {
	exporter := exporterPod{Namespace: pod.Namespace, Pod: pod.Name, Node: pod.Spec.NodeName}
	// A pod may have a second container, such as DCGM itself, which serves no metrics.
	for _, container := range pod.Spec.Containers {
		usual := usualPort(container.Name + " " + container.Image)
		if usual == 0 {
			continue
		}
		exporter.Port = usual
		if len(container.Ports) > 0 {
			serves := slices.IndexFunc(container.Ports, func(port corev1.ContainerPort) bool {
				return port.ContainerPort == usual || strings.Contains(port.Name, "metrics")
			})
			exporter.Port = container.Ports[max(serves, 0)].ContainerPort
		}
		return exporter
	}
	exporter.Port = usualPort(pod.Labels["app"] + " " + pod.Labels["app.kubernetes.io/name"])
	return exporter
}

// usualPort is the default of the exporter that some text names, or zero.
func usualPort(text string) int32 {
	switch {
	case strings.Contains(text, "dcgm-exporter"):
		return 9400
	case strings.Contains(text, "npu-exporter"):
		return 8082
	case strings.Contains(text, "device-metrics-exporter"), strings.Contains(text, "amdgpu-metrics-exporter"):
		return 5000
	default:
		return 0
	}
}

// findExporters returns the exporters that run, sorted. Finding none is an error.
func (c Cluster) findExporters(ctx context.Context) ([]activity.Exporter, error) {
	list := func(ctx context.Context, namespace string) ([]exporterPod, gaps, error) {
		var lists []func() ([]exporterPod, error)
		for _, selector := range exporterSelectors() {
			lists = append(lists, kube.Start(func() ([]exporterPod, error) { return collect(ctx, c, exporterCollection(namespace, selector)) }))
		}
		var all []exporterPod
		for _, wait := range lists {
			pods, err := wait()
			if err != nil {
				return nil, gaps{}, err
			}
			all = append(all, pods...)
		}
		return all, gaps{}, nil
	}
	pods, _, err := list(ctx, "")
	restricted := apierrors.IsForbidden(err)
	if restricted {
		pods, _, err = readNamespaces(ctx, exporterNamespaces(), list)
	}
	var exporters []activity.Exporter
	for _, pod := range pods {
		if pod.Port != 0 {
			exporters = append(exporters, activity.Exporter(pod))
		}
	}
	slices.SortFunc(exporters, func(a, b activity.Exporter) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Pod, b.Pod))
	})
	switch {
	case len(exporters) > 0:
		return slices.Compact(exporters), nil
	case restricted:
		return nil, errors.New("you may not list the exporters' pods")
	case err != nil:
		return nil, fmt.Errorf("looking for exporters: %s", causeOf(err))
	default:
		return nil, errNoExporter
	}
}
