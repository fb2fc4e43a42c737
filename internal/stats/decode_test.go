package stats

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	helpers "k8s.io/component-helpers/resource"
)

func TestMaskedDecodersAgreeWithGenerated(t *testing.T) {
	t.Run("pods", func(t *testing.T) { checkDecoder(t, PodQuery{}.collection()) })
	t.Run("pods with details", func(t *testing.T) { checkDecoder(t, PodQuery{Details: true}.collection()) })
	t.Run("nodes", func(t *testing.T) { checkDecoder(t, nodeCollection("")) })
	t.Run("pod metrics", func(t *testing.T) { checkDecoder(t, podSamples("", "")) })
	t.Run("node metrics", func(t *testing.T) { checkDecoder(t, nodeSamples("")) })
	t.Run("claims", func(t *testing.T) { checkDecoder(t, claimCollection("")) })
	t.Run("exporters", func(t *testing.T) { checkDecoder(t, exporterCollection("", "")) })
}

func checkDecoder[O, T any, P interface {
	apiObject[O]
	Marshal() ([]byte, error)
}](t *testing.T, c collection[O, T]) {
	t.Parallel()
	// Results are compared at the end, to catch one that shares memory with the decoder's next.
	var got, want []T
	decode := c.newDecoder()
	for i := range int64(400) {
		message := marshal(t, P(randomObject[O](i%300))) // the repeats are served from memory
		var whole O
		if err := P(&whole).Unmarshal(message); err != nil {
			t.Fatal(err)
		}
		item, err := decode(message)
		if err != nil {
			t.Fatalf("object %d: %v", i, err)
		}
		got, want = append(got, item), append(want, c.convert(&whole))
	}
	for i := range want {
		if diff := cmp.Diff(want[i], got[i], cmp.AllowUnexported(sample{}, usage{}, objectKey{}, claim{}, deviceID{})); diff != "" {
			t.Fatalf("object %d (-generated +masked):\n%s", i, diff)
		}
	}
}

// schedulerSums is the reference: the library on a whole pod, converted as the scheduler converts.
func schedulerSums(pod *corev1.Pod) (sums [2]Resources) {
	options := helpers.PodResourcesOptions{
		UseStatusResources: true,
		InPlacePodLevelResourcesVerticalScalingEnabled: true,
		UseDRANodeAllocatableResourceClaimStatus:       true,
	}
	for i, list := range []corev1.ResourceList{helpers.PodRequests(pod, options), helpers.PodLimits(pod, options)} {
		sums[i] = Resources{}
		for name, quantity := range list {
			if sums[i][name] = quantity.Value(); name == corev1.ResourceCPU {
				sums[i][name] = quantity.MilliValue()
			}
		}
	}
	return sums
}

func TestSumsEqualTheSchedulers(t *testing.T) {
	t.Parallel()
	// Each function takes one feature out of a pod. That must change some pod's sums, or the feature went untested.
	untested := map[string]func(*corev1.Pod){
		"init containers": func(p *corev1.Pod) { p.Spec.InitContainers = nil },
		"sidecars": func(p *corev1.Pod) {
			for i := range p.Spec.InitContainers {
				p.Spec.InitContainers[i].RestartPolicy = nil
			}
		},
		"overhead":             func(p *corev1.Pod) { p.Spec.Overhead = nil },
		"pod-level resources":  func(p *corev1.Pod) { p.Spec.Resources = nil },
		"container resize":     func(p *corev1.Pod) { p.Status.ContainerStatuses = nil },
		"sidecar resize":       func(p *corev1.Pod) { p.Status.InitContainerStatuses = nil },
		"infeasible resize":    func(p *corev1.Pod) { p.Status.Conditions = nil },
		"pod-level resize":     func(p *corev1.Pod) { p.Status.Resources = nil },
		"pod-level allocation": func(p *corev1.Pod) { p.Status.AllocatedResources = nil },
		"DRA node resources":   func(p *corev1.Pod) { p.Status.NodeAllocatableResourceClaimStatuses = nil },
	}
	decode := PodQuery{}.newDecoder()
	for seed := range int64(1500) {
		pod := randomObject[corev1.Pod](seed)
		message := marshal(t, pod)
		// As on the wire, where an empty map and none are the same.
		*pod = corev1.Pod{}
		if err := pod.Unmarshal(message); err != nil {
			t.Fatal(err)
		}
		got, err := decode(message)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		want := schedulerSums(pod.DeepCopy())
		if diff := cmp.Diff(want, [2]Resources{got.Requests, got.Limits}); diff != "" {
			t.Fatalf("seed %d, requests and limits (-scheduler +ours):\n%s", seed, diff)
		}
		for feature, remove := range untested {
			without := pod.DeepCopy()
			if remove(without); !cmp.Equal(want, schedulerSums(without)) {
				delete(untested, feature)
			}
		}
	}
	for feature := range untested {
		t.Errorf("no generated pod depends on %s", feature)
	}
}

func TestFootprint(t *testing.T) {
	limited := func(pairs ...string) corev1.Container {
		return corev1.Container{Resources: corev1.ResourceRequirements{Limits: quantities(pairs...)}}
	}
	sidecar := corev1.Container{RestartPolicy: new(corev1.ContainerRestartPolicyAlways), Ports: []corev1.ContainerPort{{HostPort: 9100}, {ContainerPort: 80}}}
	for name, test := range map[string]struct {
		spec corev1.PodSpec
		want Footprint
	}{
		"one of two containers has a memory limit": {
			corev1.PodSpec{Containers: []corev1.Container{limited("cpu", "1", "memory", "120Mi"), limited("cpu", "500m")}},
			Footprint{Limits: Resources{"cpu": 1500, "memory": 120 << 20}, UnlimitedMemory: true},
		},
		"a pod-level limit bounds every container": {
			corev1.PodSpec{Containers: []corev1.Container{{}}, Resources: new(limited("cpu", "2").Resources)},
			Footprint{Limits: Resources{"cpu": 2000}, UnlimitedMemory: true},
		},
		"an init container ends": {
			corev1.PodSpec{InitContainers: []corev1.Container{{Ports: sidecar.Ports}}, Containers: []corev1.Container{limited("cpu", "1", "memory", "1")}},
			Footprint{Limits: Resources{"cpu": 1000, "memory": 1}},
		},
		"a sidecar does not": {
			corev1.PodSpec{InitContainers: []corev1.Container{sidecar}, Containers: []corev1.Container{limited("cpu", "1", "memory", "1")}},
			Footprint{Limits: Resources{"cpu": 1000, "memory": 1}, UnlimitedCPU: true, UnlimitedMemory: true, HostPorts: sidecar.Ports[:1]},
		},
		"absurd amounts saturate": {
			corev1.PodSpec{Containers: []corev1.Container{limited("cpu", "10P", "memory", "100E")}},
			Footprint{Limits: Resources{"cpu": math.MaxInt64, "memory": math.MaxInt64}},
		},
	} {
		test.want.Requests = Resources{}
		if diff := cmp.Diff(test.want, FootprintOf(&corev1.Pod{Spec: test.spec})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// countItems reads a list without decoding its protobuf items.
func countItems(body []byte) (items int, err error) {
	err = readList(bytes.NewReader(body), listHandler{
		metadata:     func(metav1.ListMeta) error { return nil },
		protobufItem: func([]byte) error { items++; return nil },
		jsonItem:     func(decoder *json.Decoder) error { items++; return decoder.Decode(new(json.RawMessage)) },
	})
	return items, err
}

func TestListCutShortNeverPassesForComplete(t *testing.T) {
	list := &corev1.PodList{Items: []corev1.Pod{runningPod("a", "one", "cpu", "1"), runningPod("a", "two"), runningPod("b", "three")}}
	jsonBody, err := json.Marshal(list)
	if err != nil {
		t.Fatal(err)
	}
	for _, body := range [][]byte{protobufBody(t, list), jsonBody} {
		for size := range len(body) + 1 {
			items, err := countItems(body[:size])
			if err == nil && items != 3 || err != nil && size == len(body) {
				t.Errorf("%d of %d bytes: %d items, error %v", size, len(body), items, err)
			}
		}
	}
}

func TestOnlyListsAreAccepted(t *testing.T) {
	for body, ok := range map[string]bool{
		`{"items":null}`: true, `{"items":[],"kind":"PodList"}`: true,
		`<html>Sign in</html>`: false, `{"kind":"Status"}`: false, `{"items":{}}`: false, `[{}, {}]`: false,
		protobufMagic + "\x12\xff\xff\xff\xff\x0f\x12\xff\xff\xff\x7f": false,
	} {
		if _, err := countItems([]byte(body)); (err == nil) != ok {
			t.Errorf("%q: error %v", body, err)
		}
	}
}

func FuzzPodDecoder(f *testing.F) {
	small := runningPod("a", "one", "cpu", "1500m", string(gpu), "2")
	f.Add(marshal(f, &small))
	for seed := range int64(8) {
		f.Add(marshal(f, randomObject[corev1.Pod](seed)))
	}
	pods := PodQuery{Details: true}.collection()
	decode := pods.newDecoder()
	f.Fuzz(func(t *testing.T, message []byte) {
		_, _ = decode(message) // must not panic
		var lax, whole corev1.Pod
		if lax.Unmarshal(message) != nil {
			return
		}
		// The generated decoder lets malformed data by, such as a label that runs on into the next field.
		// So the two must agree on what it writes, as an API server would.
		message = marshal(t, &lax)
		if whole.Unmarshal(message) != nil {
			return
		}
		got, err := decode(message)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(pods.convert(&whole), got); diff != "" {
			t.Fatalf("(-generated +masked):\n%s", diff)
		}
	})
}

func FuzzListStream(f *testing.F) {
	f.Add(marshal(f, &corev1.PodList{ListMeta: metav1.ListMeta{Continue: "x"}, Items: []corev1.Pod{runningPod("a", "one"), runningPod("a", "two")}}))
	f.Fuzz(func(t *testing.T, message []byte) {
		_, _ = countItems(append([]byte(protobufMagic), message...)) // must not panic
		var whole corev1.PodList
		if whole.Unmarshal(message) != nil {
			return
		}
		if items, err := countItems(protobufBody(t, &whole)); err != nil || items != len(whole.Items) {
			t.Fatalf("read %d of %d items: %v", items, len(whole.Items), err)
		}
	})
}
