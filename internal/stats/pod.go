package stats

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// Pod is what counts about a pod.
type Pod struct {
	Namespace string
	Name      string
	// Node is empty until the pod is scheduled.
	Node  string
	Phase corev1.PodPhase
	// Deleting pods hold their resources until they are gone.
	Deleting bool
	Priority int32
	// Labels and Owner are read only for a PodQuery with Details.
	Labels map[string]string
	Owner  Owner
	Footprint
}

// Owner is the controller of a pod, if it has one.
type Owner struct {
	Kind string
	Name string
}

// PodQuery selects pods. The zero value selects all of them.
type PodQuery struct {
	Namespace string
	// Outside is a namespace to leave out.
	Outside string
	// Selector is a label selector.
	Selector string
	// Details asks for each pod's labels and owner, which take time to decode.
	Details bool
	// forSums is for a report on a whole cluster, whose pods may be very many and need not be the very latest.
	forSums bool
}

// EachPod visits the pods that have not finished, as they arrive.
//
// A list that breaks or expires starts again, and reset is called before every start:
// it must discard whatever visit has gathered.
func EachPod(ctx context.Context, client *kube.Client, query PodQuery, reset func(), visit func(Pod)) error {
	return Cluster{Client: client}.eachPod(ctx, query, reset, visit)
}

func (c Cluster) eachPod(ctx context.Context, query PodQuery, reset func(), visit func(Pod)) error {
	return each(ctx, c, query.collection(), reset, func(pod Pod) {
		// This repeats the field selector of the request, which a proxy may have ignored.
		if pod.Phase != corev1.PodSucceeded && pod.Phase != corev1.PodFailed && (query.Outside == "" || pod.Namespace != query.Outside) {
			visit(pod)
		}
	})
}

func (q PodQuery) collection() collection[corev1.Pod, Pod] {
	fields := "status.phase!=Succeeded,status.phase!=Failed"
	if q.Outside != "" {
		fields += ",metadata.namespace!=" + q.Outside
	}
	return collection[corev1.Pod, Pod]{
		address: address{
			api: coreAPI, resource: "pods", namespace: q.Namespace, labelSelector: q.Selector, fieldSelector: fields,
			fromCache: q.forSums, bulky: q.forSums,
		},
		convert: func(object *corev1.Pod) Pod {
			pod := q.identify(object)
			pod.Footprint = FootprintOf(object)
			return pod
		},
		newDecoder: q.newDecoder,
	}
}

func (q PodQuery) newDecoder() func([]byte) (Pod, error) {
	paths := []string{
		"metadata.namespace", "metadata.name", "metadata.deletionTimestamp",
		"spec.nodeName", "spec.priority", "status.phase",
	}
	if q.Details {
		paths = append(paths, "metadata.labels", "metadata.ownerReferences")
	}
	identify, footprints := maskedDecoder(q.identify, paths...), newFootprintDecoder()
	return func(message []byte) (Pod, error) {
		pod, err := identify(message)
		if err == nil {
			pod.Footprint, err = footprints.decode(message)
		}
		return pod, err
	}
}

// identify fills in everything but the footprint.
func (q PodQuery) identify(object *corev1.Pod) Pod {
	pod := Pod{
		Namespace: object.Namespace,
		Name:      object.Name,
		Node:      object.Spec.NodeName,
		Phase:     object.Status.Phase,
		Deleting:  object.DeletionTimestamp != nil,
		Priority:  ptr.Deref(object.Spec.Priority, 0),
	}
	if q.Details {
		pod.Labels = object.Labels
		if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
			pod.Owner = Owner{Kind: owner.Kind, Name: owner.Name}
		}
	}
	return pod
}
