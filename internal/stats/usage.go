package stats

import (
	"context"
	"hash/maphash"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metricsv1beta1 "k8s.io/metrics/pkg/apis/metrics/v1beta1"
)

// usageGrace is how long a report that is otherwise complete waits for the metrics API.
const usageGrace = 15 * time.Second

// usage is CPU in nanocores, so that rounding happens once per total, and memory in bytes.
type usage struct{ nanocores, bytes int64 }

func (u *usage) add(other usage) {
	u.nanocores, u.bytes = add(u.nanocores, other.nanocores), add(u.bytes, other.bytes)
}

func (u usage) millicores() int64 { return add(u.nanocores, 1e6-1) / 1e6 }

func usageOf(list corev1.ResourceList) usage {
	return usage{nanocores: scaled(*list.Cpu(), resource.Nano), bytes: scaled(*list.Memory(), 0)}
}

// sample is the metrics API's answer for one pod or node.
type sample struct {
	of objectKey
	usage
	// complete means that both CPU and memory were given, for at least one container.
	complete bool
}

func (s sample) key() objectKey { return s.of }

func hasCPUAndMemory(list corev1.ResourceList) bool {
	_, hasCPU := list[corev1.ResourceCPU]
	_, hasMemory := list[corev1.ResourceMemory]
	return hasCPU && hasMemory
}

func podSamples(namespace, selector string) collection[metricsv1beta1.PodMetrics, sample] {
	return collection[metricsv1beta1.PodMetrics, sample]{
		address: address{api: metricsAPI, resource: "pods", namespace: namespace, labelSelector: selector},
		convert: func(metrics *metricsv1beta1.PodMetrics) sample {
			s := emptySample(metrics)
			for i, container := range metrics.Containers {
				s.addContainer(container.Usage, i == 0)
			}
			return s
		},
		newDecoder: newPodSampleDecoder,
	}
}

func emptySample(metrics *metricsv1beta1.PodMetrics) sample {
	return sample{of: objectKey{metrics.Namespace, metrics.Name}}
}

func (s *sample) addContainer(used corev1.ResourceList, isFirst bool) {
	s.add(usageOf(used))
	s.complete = (s.complete || isFirst) && hasCPUAndMemory(used)
}

// newPodSampleDecoder decodes every container into the same map. One for each would be a large part of the memory that top allocates.
func newPodSampleDecoder() func([]byte) (sample, error) {
	identify := maskedDecoder(emptySample, "metadata.namespace", "metadata.name")
	containers, _ := protobufField(reflect.TypeFor[metricsv1beta1.PodMetrics](), "containers")
	container := metricsv1beta1.ContainerMetrics{Usage: corev1.ResourceList{}}
	return func(message []byte) (sample, error) {
		s, err := identify(message)
		for isFirst := true; err == nil && len(message) > 0; {
			var f wireField
			if f, err = firstField(message); err != nil {
				break
			}
			if int(f.number) == containers {
				clear(container.Usage)
				err = container.Unmarshal(message[f.content:f.end])
				s.addContainer(container.Usage, isFirst)
				isFirst = false
			}
			message = message[f.end:]
		}
		return s, err
	}
}

func nodeSamples(selector string) collection[metricsv1beta1.NodeMetrics, sample] {
	at := address{api: metricsAPI, resource: "nodes", labelSelector: selector}
	return maskedCollection(at, func(metrics *metricsv1beta1.NodeMetrics) sample {
		return sample{of: objectKey{name: metrics.Name}, usage: usageOf(metrics.Usage), complete: hasCPUAndMemory(metrics.Usage)}
	}, "metadata.name", "usage")
}

// usageIndex is read in the background while pods arrive. It keeps hashes in place of names,
// so that matching the two lists costs a few dozen bytes a pod.
type usageIndex struct {
	seed maphash.Seed
	stop context.CancelCauseFunc
	done chan struct{}

	samples map[uint64]usage
	err     error
}

// startUsage starts to read samples. The caller must call cancel.
func startUsage[O any](ctx context.Context, cluster Cluster, samples collection[O, sample]) *usageIndex {
	ctx, stop := context.WithCancelCause(ctx)
	index := &usageIndex{seed: maphash.MakeSeed(), stop: stop, done: make(chan struct{})}
	go func() {
		defer close(index.done)
		index.err = each(ctx, cluster, samples, func() { index.samples = map[uint64]usage{} }, func(s sample) {
			if s.complete {
				index.samples[index.id(s.of)] = s.usage
			}
		})
		if index.err != nil {
			index.samples = nil
		}
	}()
	return index
}

// id may be called before wait.
func (x *usageIndex) id(key objectKey) uint64 { return maphash.Comparable(x.seed, key) }

func (x *usageIndex) cancel() { x.stop(context.Canceled) }

func (x *usageIndex) wait() error {
	defer time.AfterFunc(usageGrace, func() { x.stop(context.DeadlineExceeded) }).Stop()
	<-x.done
	return x.err
}

func (x *usageIndex) lookup(id uint64) (usage, bool) {
	used, ok := x.samples[id]
	return used, ok
}
