package simulator

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes"
	metrics "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

// MetricsPath is the root of the metrics API.
const MetricsPath = "/apis/metrics.k8s.io/v1beta1"

// RegisterMetrics has the API server forward the metrics API to a loopback port, as it would to metrics-server.
func RegisterMetrics(ctx context.Context, client kubernetes.Interface, port int32) error {
	if _, err := client.CoreV1().Services(metav1.NamespaceSystem).Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "metrics-server"},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost"},
	}, metav1.CreateOptions{}); err != nil {
		return err
	}
	apiService := fmt.Appendf(nil, `{
		"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": {"name": "v1beta1.metrics.k8s.io"},
		"spec": {
			"group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100,
			"service": {"namespace": "kube-system", "name": "metrics-server", "port": %d}, "insecureSkipTLSVerify": true
		}}`, port)
	return client.Discovery().RESTClient().Post().AbsPath("/apis/apiregistration.k8s.io/v1/apiservices").
		SetHeader("Content-Type", runtime.ContentTypeJSON).Body(apiService).Do(ctx).Error()
}

func (s *Simulator) routeMetrics(mux *http.ServeMux) {
	mux.HandleFunc("GET "+MetricsPath, func(w http.ResponseWriter, r *http.Request) {
		respond(w, r, &metav1.APIResourceList{
			TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
			GroupVersion: metrics.SchemeGroupVersion.String(),
			APIResources: []metav1.APIResource{
				{Name: "nodes", Kind: "NodeMetrics", Verbs: []string{"list"}},
				{Name: "pods", Kind: "PodMetrics", Verbs: []string{"list"}, Namespaced: true},
			},
		})
	})
	mux.HandleFunc("GET "+MetricsPath+"/nodes", s.serveNodeMetrics)
	mux.HandleFunc("GET "+MetricsPath+"/pods", s.servePodMetrics)
	mux.HandleFunc("GET "+MetricsPath+"/namespaces/{namespace}/pods", s.servePodMetrics)
}

func (s *Simulator) servePodMetrics(w http.ResponseWriter, r *http.Request) {
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	list := &metrics.PodMetricsList{TypeMeta: metricsType("PodMetricsList"), Items: []metrics.PodMetrics{}}
	for _, object := range s.pods.List() {
		pod := object.(*corev1.Pod)
		if namespace := r.PathValue("namespace"); namespace != "" && namespace != pod.Namespace || !selector.Matches(labels.Set(pod.Labels)) {
			continue
		}
		if containers := usageOf(pod); containers != nil {
			list.Items = append(list.Items, metrics.PodMetrics{
				ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels},
				Timestamp:  metav1.Now(), Window: metav1.Duration{Duration: 15 * time.Second}, Containers: containers,
			})
		}
	}
	respond(w, r, list)
}

func (s *Simulator) serveNodeMetrics(w http.ResponseWriter, r *http.Request) {
	nodes, err := s.client.CoreV1().Nodes().List(r.Context(), metav1.ListOptions{LabelSelector: r.URL.Query().Get("labelSelector")})
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	millicores, bytes := map[string]int64{}, map[string]int64{}
	for _, object := range s.pods.List() {
		pod := object.(*corev1.Pod)
		for _, container := range usageOf(pod) {
			millicores[pod.Spec.NodeName] += container.Usage.Cpu().MilliValue()
			bytes[pod.Spec.NodeName] += container.Usage.Memory().Value()
		}
	}
	list := &metrics.NodeMetricsList{TypeMeta: metricsType("NodeMetricsList"), Items: []metrics.NodeMetrics{}}
	for _, node := range nodes.Items {
		list.Items = append(list.Items, metrics.NodeMetrics{
			ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels},
			Timestamp:  metav1.Now(), Window: metav1.Duration{Duration: 15 * time.Second},
			Usage: usage(millicores[node.Name], bytes[node.Name]),
		})
	}
	respond(w, r, list)
}

// usageOf returns nil for a pod that has no metrics.
func usageOf(pod *corev1.Pod) []metrics.ContainerMetrics {
	annotation := pod.Annotations[UsageAnnotation]
	if pod.Status.Phase != corev1.PodRunning || annotation == "none" {
		return nil
	}
	cpuText, memoryText, _ := strings.Cut(annotation, ",")
	var containers []metrics.ContainerMetrics
	for i, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if i >= len(pod.Spec.Containers) && container.RestartPolicy == nil {
			continue
		}
		millicores, bytes := int64(10), int64(32<<20)
		if cpu, err := resource.ParseQuantity(cpuText); err == nil {
			millicores = cpu.MilliValue()
		} else if cpu := container.Resources.Requests.Cpu(); !cpu.IsZero() {
			millicores = cpu.MilliValue() / 2
		}
		if memory, err := resource.ParseQuantity(memoryText); err == nil {
			bytes = memory.Value()
		} else if memory := container.Resources.Requests.Memory(); !memory.IsZero() {
			bytes = memory.Value() / 2
		}
		containers = append(containers, metrics.ContainerMetrics{Name: container.Name, Usage: usage(millicores, bytes)})
	}
	return containers
}

func usage(millicores, bytes int64) corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(millicores, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(bytes, resource.BinarySI),
	}
}

func metricsType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: metrics.SchemeGroupVersion.String(), Kind: kind}
}

// respond answers in protobuf when that is the client's first choice, as metrics-server does.
func respond(w http.ResponseWriter, r *http.Request, object runtime.Object) {
	if strings.HasPrefix(r.Header.Get("Accept"), runtime.ContentTypeProtobuf) {
		w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
		_ = protobuf.NewSerializer(nil, nil).Encode(object, w)
		return
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	_ = json.NewEncoder(w).Encode(object)
}
