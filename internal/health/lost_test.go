package health

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

func atMinute(minute int) metav1.Time { return metav1.NewTime(time.Unix(1e9+60*int64(minute), 0)) }

// memberPod is a pod of the StatefulSet web's present revision.
func memberPod(name string, created int, container corev1.ContainerStatus) *corev1.Pod {
	pod := podWith(name, "web", container)
	pod.UID, pod.CreationTimestamp = types.UID(fmt.Sprint(name, created)), atMinute(created)
	pod.OwnerReferences[0].Kind, pod.OwnerReferences[0].Name = "StatefulSet", "web"
	pod.Labels, pod.Spec.NodeName = map[string]string{appsv1.StatefulSetRevisionLabel: "new"}, "gpu-1"
	return pod
}

func evictedPod(name string, created, ended int) *corev1.Pod {
	killed := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "ContainerStatusUnknown", ExitCode: 137}}
	pod := memberPod(name, created, corev1.ContainerStatus{Name: "main", State: killed})
	pod.Status.Phase, pod.Status.Reason, pod.Status.Message = corev1.PodFailed, "Evicted", "The node was low on resource: ephemeral-storage. "
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: atMinute(ended)}}
	return pod
}

func deletedPod(name string, created, ended int) *corev1.Pod {
	pod := memberPod(name, created, corev1.ContainerStatus{})
	pod.DeletionTimestamp = new(atMinute(ended))
	return pod
}

func TestLostPods(t *testing.T) {
	thrice := func(lose func(string, int, int) *corev1.Pod) []*corev1.Pod {
		return []*corev1.Pod{lose("web-0", 0, 5), lose("web-0", 5, 10), lose("web-0", 10, 15)}
	}
	together := func(lose func(string, int, int) *corev1.Pod) []*corev1.Pod {
		return []*corev1.Pod{lose("web-0", 0, 5), lose("web-1", 1, 5), lose("web-2", 2, 5)}
	}
	rejected := func(name string, created, _ int) *corev1.Pod {
		pod := evictedPod(name, 0, 0)
		pod.UID, pod.Status.Reason, pod.Status.Message = types.UID(fmt.Sprint(created)), "UnexpectedAdmissionError", "no healthy devices"
		return pod
	}
	recovered := memberPod("web-0", 5, corev1.ContainerStatus{})
	recovered.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: atMinute(6)}}

	for name, tt := range map[string]struct {
		replicas       int
		kind           string
		before, during []*corev1.Pod
		want           string
		fatal          bool
	}{
		"one eviction":          {1, "app", nil, thrice(evictedPod)[:1], "pod web-0 on node gpu-1: Evicted: The node was low", false},
		"evicted three times":   {1, "llm", nil, thrice(evictedPod), "3 pods have been lost one after another, on node gpu-1. Downloads go", true},
		"one of many replicas":  {9, "app", nil, thrice(evictedPod), "resources.requests.ephemeral-storage", true},
		"turned away at once":   {1, "app", nil, thrice(rejected), "UnexpectedAdmissionError: no healthy devices", true},
		"deleted three times":   {1, "app", nil, thrice(deletedPod), "3 pods have been lost", true},
		"evicted together":      {3, "app", nil, together(evictedPod), "Evicted", false},
		"evicted before":        {1, "app", thrice(evictedPod), nil, "Evicted", false},
		"scaled in":             {1, "app", nil, together(deletedPod), "StatefulSet/web: ", false},
		"evicted and recovered": {2, "app", nil, []*corev1.Pod{evictedPod("web-0", 0, 5), recovered}, "StatefulSet/web: ", false},
	} {
		t.Run(name, func(t *testing.T) {
			workload := parse(t, "StatefulSet", fmt.Sprintf("spec: {replicas: %d}\nstatus: {observedGeneration: 2, updateRevision: new}", tt.replicas))
			v := viewOf(workload)
			v.bundle.Components[0].Kind = tt.kind
			store := podStore{v.pods, v.lost}
			var listed []any
			for _, pod := range tt.before {
				listed = append(listed, pod)
			}
			if err := store.Replace(listed, "1"); err != nil {
				t.Fatal(err)
			}
			for _, pod := range tt.during {
				add(t, store, pod)
			}
			message, fatal := v.components()[0].Message, v.fatalCauses([]bundle.Ref{bundle.RefOf(workload)}, 0)
			if !strings.Contains(message, tt.want) || (len(fatal) > 0) != tt.fatal {
				t.Errorf("got %q and the fatal causes %v, want %q (fatal: %t)", message, fatal, tt.want, tt.fatal)
			}
		})
	}
}

func TestAnInstanceThatRestartsForAnUpdateIsNotBroken(t *testing.T) {
	for _, revision := range []string{"old", "new"} {
		v := viewOf(parse(t, "StatefulSet", "spec: {replicas: 2}\nstatus: {observedGeneration: 2, updateRevision: new}"))
		pod := memberPod("web-0", 0, crashed("Completed", 0, 2))
		pod.Labels[appsv1.StatefulSetRevisionLabel] = revision
		pod.Spec.Containers = []corev1.Container{{Env: []corev1.EnvVar{{Name: "MLPLAT_PODS", Value: "2"}}}}
		add(t, v.pods, pod)
		if got := v.components()[0]; got.Phase != Deploying || containsAny(got.Message, "crashloop", "delete") {
			t.Errorf("a pod of the %s revision: %+v", revision, got)
		}
	}
}
