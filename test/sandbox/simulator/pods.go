package simulator

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// syncPod does a kubelet's part for one pod.
func (s *Simulator) syncPod(ctx context.Context, pod *corev1.Pod) error {
	pods := s.client.CoreV1().Pods(pod.Namespace)
	switch {
	case pod.Spec.NodeName == "":
		return nil
	case pod.DeletionTimestamp != nil:
		if len(pod.Finalizers) > 0 {
			return nil
		}
		return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
		})
	case pod.Status.Phase == corev1.PodSucceeded, pod.Status.Phase == corev1.PodFailed, behaviorOf(pod, pod.Spec.Containers[0]) == Manual:
		return nil
	}

	var blocked *obstacle
	if pod.Status.Phase != corev1.PodRunning {
		var err error
		if blocked, err = s.findObstacle(ctx, pod); err != nil {
			return err
		}
	}
	before := pod.Status.DeepCopy()
	if pod.Status.StartTime == nil {
		number := s.addresses.Add(1)
		pod.Status.StartTime, pod.Status.HostIP = new(metav1.Now()), "127.0.0.1"
		pod.Status.PodIP = fmt.Sprintf("10.%d.%d.%d", 128|byte(number>>16), byte(number>>8), byte(number))
	}
	complaint := setStatus(pod, blocked)
	if !equality.Semantic.DeepEqual(before, &pod.Status) {
		// The event goes first, so that whoever sees the status can find its cause.
		if complaint != nil {
			s.warn(ctx, pod, complaint)
		}
		if _, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	if blocked != nil {
		return errLater
	}
	return nil
}

// warning is the reason and message of an event.
type warning struct{ reason, message string }

// warn is best effort, as a kubelet's events are.
func (s *Simulator) warn(ctx context.Context, pod *corev1.Pod, w *warning) {
	_, _ = s.client.CoreV1().Events(pod.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{GenerateName: pod.Name + "-"},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID,
		},
		Type: corev1.EventTypeWarning, Reason: w.reason, Message: w.message,
		Source: corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName},
		Count:  1, FirstTimestamp: metav1.Now(), LastTimestamp: metav1.Now(),
	}, metav1.CreateOptions{})
}

// setStatus gives the pod the status that its containers' behaviors lead to, and returns a kubelet's complaint, if any.
func setStatus(pod *corev1.Pod, blocked *obstacle) *warning {
	var complaint *warning
	initialized := true
	statusOf := func(container corev1.Container, behavior Behavior) corev1.ContainerStatus {
		status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Started: new(false)}
		switch {
		case !initialized:
			status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "PodInitializing"}
		case blocked != nil:
			status.State.Waiting, complaint = &blocked.state, &blocked.warning
		default:
			if w := act(pod, &status, behavior); w != nil {
				complaint = w
			}
		}
		return status
	}

	pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses = nil, nil
	for _, container := range pod.Spec.InitContainers {
		behavior := behaviorOfImage(container.Image)
		if isSidecar := container.RestartPolicy != nil; !isSidecar && (behavior == Ready || behavior == Held || behavior == NeverReady) {
			behavior = Complete
		}
		status := statusOf(container, behavior)
		status.Ready = status.Ready || status.State.Terminated != nil
		initialized = initialized && status.State.Waiting == nil
		pod.Status.InitContainerStatuses = append(pod.Status.InitContainerStatuses, status)
	}
	created, finished := true, true
	var unready []string
	for _, container := range pod.Spec.Containers {
		status := statusOf(container, behaviorOf(pod, container))
		created = created && status.ContainerID != ""
		finished = finished && status.State.Terminated != nil
		if !status.Ready {
			unready = append(unready, container.Name)
		}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, status)
	}

	if finished {
		pod.Status.Phase = corev1.PodSucceeded
	} else if created {
		pod.Status.Phase = corev1.PodRunning
	}
	notReady := warning{"ContainersNotReady", fmt.Sprintf("containers with unready status: %v", unready)}
	setCondition(pod, corev1.PodInitialized, initialized, warning{reason: "ContainersNotInitialized"})
	setCondition(pod, corev1.ContainersReady, len(unready) == 0, notReady)
	setCondition(pod, corev1.PodReady, len(unready) == 0, notReady)
	return complaint
}

// act fills in a container's status in the words that a kubelet uses.
func act(pod *corev1.Pod, status *corev1.ContainerStatus, behavior Behavior) *warning {
	if behavior == Missing {
		status.State.Waiting = &corev1.ContainerStateWaiting{
			Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q", status.Image),
		}
		return &warning{"Failed", fmt.Sprintf("Failed to pull image %q: not found", status.Image)}
	}
	started := *pod.Status.StartTime
	status.ContainerID = fmt.Sprintf("simulated://%s-%s", pod.UID, status.Name)
	exit := &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: started, FinishedAt: started}
	switch behavior {
	case Complete:
		status.State.Terminated = exit
	case Crash, OOM:
		exit.Reason, exit.ExitCode = "Error", 1
		if behavior == OOM {
			exit.Reason, exit.ExitCode = "OOMKilled", 137
		}
		status.RestartCount, status.LastTerminationState.Terminated = 3, exit
		status.State.Waiting = &corev1.ContainerStateWaiting{
			Reason:  "CrashLoopBackOff",
			Message: fmt.Sprintf("back-off 40s restarting failed container=%s pod=%s_%s(%s)", status.Name, pod.Name, pod.Namespace, pod.UID),
		}
		return &warning{"BackOff", "Back-off restarting failed container " + status.Name}
	default:
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: started}
		status.Started, status.Ready = new(true), behavior == Ready
		if behavior == NeverReady {
			return &warning{"Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503"}
		}
	}
	return nil
}

func setCondition(pod *corev1.Pod, kind corev1.PodConditionType, holds bool, otherwise warning) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
	if !holds {
		condition.Status, condition.Reason, condition.Message = corev1.ConditionFalse, otherwise.reason, otherwise.message
	}
	conditions := pod.Status.Conditions
	if i := slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i < 0 {
		pod.Status.Conditions = append(conditions, condition)
	} else if conditions[i].Status != condition.Status {
		conditions[i] = condition
	}
}
