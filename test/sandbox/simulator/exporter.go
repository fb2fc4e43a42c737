package simulator

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const defaultBusy = 80

// exporter stands in for the vendor's exporter of one resource.
type exporter struct {
	namespace, app string
	port           int32
	// write prints a card's metrics. The pod is nil for a card that is free.
	write func(w io.Writer, node string, card int, pod *corev1.Pod, busy int)
}

func exporters() map[string]exporter {
	return map[string]exporter{
		GPU: {"gpu-operator", "nvidia-dcgm-exporter", 9400, writeDCGM},
		NPU: {"npu-exporter", "npu-exporter", 8082, writeAscend},
	}
}

func writeDCGM(w io.Writer, node string, card int, pod *corev1.Pod, busy int) {
	labels := fmt.Sprintf(`gpu="%d",UUID="GPU-%s-%[1]d",device="nvidia%[1]d",modelName="NVIDIA H100 80GB HBM3",Hostname=%[2]q`, card, node)
	if pod != nil {
		labels += fmt.Sprintf(`,container=%q,namespace=%q,pod=%q`, pod.Spec.Containers[0].Name, pod.Namespace, pod.Name)
	}
	const mebibytes = 81559
	used := mebibytes * busy / 100
	fmt.Fprintf(w, "DCGM_FI_DEV_GPU_UTIL{%[1]s} %d\nDCGM_FI_DEV_FB_USED{%[1]s} %[3]d\nDCGM_FI_DEV_FB_FREE{%[1]s} %[4]d\n", labels, busy, used, mebibytes-used)
}

func writeAscend(w io.Writer, node string, card int, pod *corev1.Pod, busy int) {
	if pod == nil {
		pod = &corev1.Pod{}
	}
	labels := fmt.Sprintf(`id="%d",model_name="910B3-Ascend-V1",namespace=%q,pod_name=%q,vdie_id="%s-%[1]d"`, card, pod.Namespace, pod.Name, node)
	const mebibytes = 65536
	fmt.Fprintf(w, "npu_chip_info_utilization{%[1]s} %d\nnpu_chip_info_hbm_used_memory{%[1]s} %[3]d\nnpu_chip_info_hbm_total_memory{%[1]s} %[4]d\n",
		labels, busy, mebibytes*busy/100, mebibytes)
}

// ExporterPod returns the pod that reports on a node's GPU or NPU cards, as the vendor's DaemonSet would make it.
func ExporterPod(node, resource string) *corev1.Pod {
	e := exporters()[resource]
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: e.namespace, Name: e.app + "-" + node, Labels: map[string]string{"app": e.app}},
		Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{
			Name: e.app, Image: "registry.example/" + e.app + ":1", Ports: []corev1.ContainerPort{{Name: "metrics", ContainerPort: e.port}},
		}}},
	}
}

// StartExporters gives each node the exporters of its accelerators.
func (s *Simulator) StartExporters(ctx context.Context, nodes []Node) error {
	for _, node := range nodes {
		for _, resource := range slices.Sorted(maps.Keys(node.Accelerators)) {
			pod, core := ExporterPod(node.Name, resource), s.client.CoreV1()
			_, err := core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: pod.Namespace}}, metav1.CreateOptions{})
			if err == nil {
				// The controller that would make it has not started yet.
				account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
				_, err = core.ServiceAccounts(pod.Namespace).Create(ctx, account, metav1.CreateOptions{})
			}
			if err == nil || apierrors.IsAlreadyExists(err) {
				_, err = core.Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{})
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// ServePodNetwork answers, as an HTTP proxy, what the API server sends to the pods' addresses. Only exporters listen.
func (s *Simulator) ServePodNetwork(w http.ResponseWriter, r *http.Request) {
	// The request's host is the API server's own, so only this header names the pod.
	path := r.Header.Get("X-Forwarded-Uri")
	for _, object := range s.pods.List() {
		pod := object.(*corev1.Pod)
		for resource, e := range exporters() {
			if pod.Labels["app"] == e.app && path == fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:%d/proxy/metrics", pod.Namespace, pod.Name, e.port) {
				s.serveExporter(w, r, pod.Spec.NodeName, corev1.ResourceName(resource), e)
				return
			}
		}
	}
	http.Error(w, "nothing listens at "+path, http.StatusBadGateway)
}

func (s *Simulator) serveExporter(w http.ResponseWriter, r *http.Request, nodeName string, resource corev1.ResourceName, e exporter) {
	node, err := s.client.CoreV1().Nodes().Get(r.Context(), nodeName, metav1.GetOptions{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	card := 0
	for _, key := range slices.Sorted(slices.Values(s.pods.ListKeys())) {
		object, _, _ := s.pods.GetByKey(key)
		pod, ok := object.(*corev1.Pod)
		if !ok || pod.Spec.NodeName != nodeName || pod.Status.Phase != corev1.PodRunning {
			continue
		}
		busy, err := strconv.Atoi(pod.Annotations[BusyAnnotation])
		if err != nil {
			busy = defaultBusy
		}
		for _, container := range pod.Spec.Containers {
			count := container.Resources.Limits[resource]
			for range count.Value() {
				e.write(w, nodeName, card, pod, busy)
				card++
			}
		}
	}
	for all := node.Status.Allocatable[resource]; int64(card) < all.Value(); card++ {
		e.write(w, nodeName, card, nil, 0)
	}
}
