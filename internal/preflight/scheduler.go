package preflight

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

const (
	volcanoScheduler = "volcano"
	volcanoGroup     = "scheduling.volcano.sh"
	kueueGroup       = "kueue.x-k8s.io"
)

// queue is a Volcano Queue or a Kueue LocalQueue.
type queue struct {
	system, group, resource string
	namespaced              bool
	name                    string
}

func (w *workload) queues() []queue {
	queues := []queue{
		{system: "Volcano", group: volcanoGroup, resource: "queues", name: w.template.Annotations[volcanoGroup+"/queue-name"]},
		{
			system: "Kueue", group: kueueGroup, resource: "localqueues", namespaced: true,
			name: cmp.Or(w.change.Manifest.GetLabels()[kueueGroup+"/queue-name"], w.template.Labels[kueueGroup+"/queue-name"]),
		},
	}
	return slices.DeleteFunc(queues, func(q queue) bool { return q.name == "" })
}

func hasOwnScheduler(spec *corev1.PodSpec) bool {
	return spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName
}

// checkScheduler only warns: a scheduler can run without leaving any sign that we know.
func checkScheduler(ctx context.Context, in *inspection, r *report) error {
	versionOf := oncePerKey(func(group string) (string, error) { return servedVersion(ctx, in.client, group) })
	installed := oncePerKey(func(name string) (bool, error) {
		if name == volcanoScheduler {
			version, err := versionOf(volcanoGroup)
			if version != "" || err != nil {
				return version != "", err
			}
		}
		found, err := findScheduler(ctx, in, name)
		if name == volcanoScheduler {
			// Volcano cannot work without its API, so what we may not see changes nothing.
			err = unlessAnswer(err)
		}
		return found, err
	})
	fault := oncePerKey(func(q queue) (string, error) { return queueFault(ctx, in, q, versionOf) })

	for _, w := range planned(in.workloads) {
		if w.replicas == 0 {
			continue
		}
		if name := w.template.Spec.SchedulerName; hasOwnScheduler(&w.template.Spec) {
			found, err := installed(name)
			if err == nil && !found {
				r.add(finding.Warning, w.subject(), fmt.Sprintf("there is no sign of scheduler %s in the cluster, and without it the pods stay Pending", name),
					"have it installed, or use the default scheduler")
				continue
			}
			if err := r.tolerate(err); err != nil {
				return err
			}
		}
		for _, q := range w.queues() {
			cause, err := fault(q)
			if cause != "" {
				r.add(finding.Warning, w.subject(), cause, "ask an administrator which queue to use, or name none")
			}
			if err := r.tolerate(err); err != nil {
				return err
			}
		}
	}
	return nil
}

// findScheduler looks for a pod that it has placed, its Lease, or a Deployment of its name.
func findScheduler(ctx context.Context, in *inspection, name string) (bool, error) {
	pods, _ := in.pods() // the reads below decide if this one is refused
	if slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Spec.SchedulerName == name && pod.Spec.NodeName != "" }) {
		return true, nil
	}
	leases, err := in.client.Typed.CoordinationV1().Leases(metav1.NamespaceAll).List(ctx,
		metav1.ListOptions{FieldSelector: "metadata.namespace!=" + corev1.NamespaceNodeLease})
	if err != nil {
		return false, failed("list the Leases of all namespaces", err)
	}
	if slices.ContainsFunc(leases.Items, func(lease coordinationv1.Lease) bool { return strings.Contains(lease.Name, name) }) {
		return true, nil
	}
	deployments, err := in.client.Typed.AppsV1().Deployments(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + name})
	return len(deployments.Items) > 0, failed("list the Deployments of all namespaces", err)
}

// servedVersion asks about one API group, which every user may. It is empty if the group is not served.
func servedVersion(ctx context.Context, client *kube.Client, name string) (string, error) {
	body, err := getJSON(ctx, client, name)
	if apierrors.IsNotFound(err) {
		return "", nil
	}
	if err != nil {
		return "", failed("look up the API "+name, err)
	}
	var group metav1.APIGroup
	err = json.Unmarshal(body, &group)
	return group.PreferredVersion.Version, err
}

func queueFault(ctx context.Context, in *inspection, q queue, versionOf func(group string) (string, error)) (string, error) {
	version, err := versionOf(q.group)
	if err != nil {
		return "", err
	}
	if version == "" {
		return fmt.Sprintf("queue %s is named, but there is no sign of %s in the cluster", q.name, q.system), nil
	}
	path := []string{q.group, version}
	if q.namespaced {
		path = append(path, "namespaces", in.namespace)
	}
	_, err = getJSON(ctx, in.client, append(path, q.resource, q.name)...)
	if apierrors.IsNotFound(err) {
		return fmt.Sprintf("%s has no queue %s, so the pods stay Pending", q.system, q.name), nil
	}
	return "", failed("get "+q.resource+"."+q.group, err)
}

func getJSON(ctx context.Context, client *kube.Client, path ...string) ([]byte, error) {
	return client.Typed.CoreV1().RESTClient().Get().AbsPath(append([]string{"/apis"}, path...)...).
		SetHeader("Accept", runtime.ContentTypeJSON).DoRaw(ctx)
}
