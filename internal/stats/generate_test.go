package stats

import (
	"bytes"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"sigs.k8s.io/randfill"
)

const gpu corev1.ResourceName = "nvidia.com/gpu"

func pick[T any](c randfill.Continue, choices ...T) T { return choices[c.Intn(len(choices))] }

// newFiller fills every field of an API object, so that a field which a mask wrongly drops makes a difference.
// Names come from small sets, so that statuses find their containers.
func newFiller(seed int64) *randfill.Filler {
	containerName := func(c randfill.Continue) string { return pick(c, "a", "b", "c") }
	return randfill.NewWithSeed(seed).NilChance(0.35).NumElements(1, 3).Funcs(
		func(q *resource.Quantity, c randfill.Continue) {
			*q = resource.MustParse(fmt.Sprint(c.Intn(900), pick(c, "", "m", "u", "Ki", "Mi", "G", ".5", "e3")))
		},
		func(name *corev1.ResourceName, c randfill.Continue) {
			*name = pick(c, corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage, "hugepages-2Mi", gpu)
		},
		func(policy *corev1.ContainerRestartPolicy, c randfill.Continue) {
			*policy = pick(c, corev1.ContainerRestartPolicyAlways, corev1.ContainerRestartPolicyNever)
		},
		func(container *corev1.Container, c randfill.Continue) {
			c.FillNoCustom(container)
			container.Name = containerName(c)
		},
		func(status *corev1.ContainerStatus, c randfill.Continue) {
			c.FillNoCustom(status)
			status.Name = containerName(c)
		},
		func(condition *corev1.PodCondition, c randfill.Continue) {
			c.FillNoCustom(condition)
			condition.Type = pick(c, corev1.PodReady, corev1.PodScheduled, corev1.PodResizePending)
			condition.Reason = pick(c, "", corev1.PodReasonDeferred, corev1.PodReasonInfeasible)
		},
		func(condition *corev1.NodeCondition, c randfill.Continue) {
			c.FillNoCustom(condition)
			condition.Type = pick(c, corev1.NodeReady, corev1.NodeDiskPressure)
			condition.Status = pick(c, corev1.ConditionTrue, corev1.ConditionUnknown)
		},
		func(fields *metav1.FieldsV1, _ randfill.Continue) { _ = fields.UnmarshalJSON([]byte(`{"f:spec":{}}`)) },
		func(*runtime.RawExtension, randfill.Continue) {},
		// These are most of a pod's fields, and slow to fill.
		func(*corev1.VolumeSource, randfill.Continue) {},
		func(*corev1.Affinity, randfill.Continue) {},
	)
}

func randomObject[O any](seed int64) *O {
	object := new(O)
	newFiller(seed).Fill(object)
	return object
}

func marshal(t testing.TB, object interface{ Marshal() ([]byte, error) }) []byte {
	t.Helper()
	message, err := object.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return message
}

// protobufBody encodes an object as an API server's response.
func protobufBody(t testing.TB, object runtime.Object) []byte {
	t.Helper()
	var body bytes.Buffer
	if err := protobuf.NewSerializer(nil, nil).Encode(object, &body); err != nil {
		t.Error(err)
	}
	return body.Bytes()
}

// quantities takes names and amounts in turn.
func quantities(pairs ...string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for i := 0; i < len(pairs); i += 2 {
		list[corev1.ResourceName(pairs[i])] = resource.MustParse(pairs[i+1])
	}
	return list
}

// runningPod has one container, with the given requests.
func runningPod(namespace, name string, requests ...string) corev1.Pod {
	return corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: corev1.PodSpec{
			NodeName:   "node-a",
			Containers: []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Requests: quantities(requests...)}}},
		},
		Status: corev1.PodStatus{Phase: corev1.PodRunning},
	}
}
