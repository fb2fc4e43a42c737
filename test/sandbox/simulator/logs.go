package simulator

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CrashMessage is the last line in the log of a container that crashed.
const CrashMessage = "fatal: cannot open the model file"

// serveLogs is the kubelet's log endpoint, which the API server calls.
func (s *Simulator) serveLogs(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	isSet := func(option string) bool { return query.Get(option) == "true" }
	// The cache may be behind what the caller has seen, so the first look goes to the API server.
	pod, err := s.client.CoreV1().Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	status := statusOfContainer(pod, r.PathValue("container"))
	switch {
	case status == nil:
		http.Error(w, fmt.Sprintf("container %q in pod %q is not available", r.PathValue("container"), r.PathValue("pod")), http.StatusBadRequest)
		return
	case isSet("previous") && status.LastTerminationState.Terminated == nil:
		http.Error(w, fmt.Sprintf("previous terminated container %q in pod %q not found", status.Name, pod.Name), http.StatusBadRequest)
		return
	case status.ContainerID == "" && status.State.Waiting != nil:
		http.Error(w, fmt.Sprintf("container %q in pod %q is waiting to start: %s", status.Name, pod.Name, status.State.Waiting.Reason), http.StatusBadRequest)
		return
	}

	since, _ := time.Parse(time.RFC3339, query.Get("sinceTime"))
	if seconds, err := strconv.Atoi(query.Get("sinceSeconds")); err == nil {
		since = time.Now().Add(-time.Duration(seconds) * time.Second)
	}
	next := 0
	if tail, err := strconv.Atoi(query.Get("tailLines")); err == nil {
		next = max(0, len(logOf(pod, status))-tail)
	}
	for {
		for lines := logOf(pod, status); next < len(lines); next++ {
			written := pod.CreationTimestamp.Add(time.Duration(next) * time.Millisecond)
			if written.Before(since) {
				continue
			}
			if isSet("timestamps") {
				fmt.Fprint(w, written.UTC().Format("2006-01-02T15:04:05.000000000Z "))
			}
			fmt.Fprintln(w, lines[next])
		}
		if !isSet("follow") || status.State.Running == nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-time.After(50 * time.Millisecond):
		}
		cached, exists, _ := s.pods.Get(pod)
		if !exists || cached.(*corev1.Pod).UID != pod.UID {
			return
		}
		if latest := statusOfContainer(cached.(*corev1.Pod), status.Name); latest != nil && latest.ContainerID != "" {
			pod, status = cached.(*corev1.Pod), latest
		}
	}
}

func statusOfContainer(pod *corev1.Pod, name string) *corev1.ContainerStatus {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name == name {
			return &status
		}
	}
	return nil
}

func logOf(pod *corev1.Pod, status *corev1.ContainerStatus) []string {
	lines := []string{fmt.Sprintf("starting %s from %s", status.Name, status.Image), "running as " + pod.Name}
	for line := range strings.Lines(pod.Annotations[LogAnnotation]) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	if exit := status.LastTerminationState.Terminated; exit != nil && exit.Reason == "Error" {
		lines = append(lines, CrashMessage)
	}
	return lines
}
