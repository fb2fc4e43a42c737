package stats

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/device"
)

// QuotaShare is one line of a ResourceQuota, as the quota controller counts it: pending pods included.
type QuotaShare struct {
	Quota string `json:"quota"`
	// Resource is the quota's key, such as requests.cpu.
	Resource corev1.ResourceName `json:"resource"`
	Used     int64               `json:"used"`
	Hard     int64               `json:"hard"`
}

// Fraction is Used over Hard. Any use of a quota of zero counts as all of it.
func (s QuotaShare) Fraction() float64 {
	if s.Hard == 0 {
		return float64(min(s.Used, 1))
	}
	return float64(s.Used) / float64(s.Hard)
}

// fullestFirst puts the share that will refuse the next pod in front.
func fullestFirst(shares []QuotaShare) {
	slices.SortFunc(shares, func(a, b QuotaShare) int {
		return cmp.Or(cmp.Compare(b.Fraction(), a.Fraction()), cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Quota, b.Quota))
	})
}

type quota struct {
	objectKey
	shares []QuotaShare
}

func (q quota) key() objectKey { return q.objectKey }

func quotaCollection(namespace string) collection[corev1.ResourceQuota, quota] {
	return maskedCollection(address{api: coreAPI, resource: "resourcequotas", namespace: namespace}, quotaOf,
		"metadata.namespace", "metadata.name", "status")
}

// quotaOf keeps the lines for pods, CPU, memory and accelerators that the quota controller has counted.
func quotaOf(object *corev1.ResourceQuota) quota {
	q := quota{objectKey: objectKey{object.Namespace, object.Name}}
	for key, hard := range object.Status.Hard {
		used, counted := object.Status.Used[key]
		if name, shown := limitedResource(key); counted && shown {
			q.shares = append(q.shares, QuotaShare{Quota: object.Name, Resource: key, Used: amountOf(name, used), Hard: amountOf(name, hard)})
		}
	}
	return q
}

func limitedResource(key corev1.ResourceName) (name corev1.ResourceName, shown bool) {
	bare, isRequest := strings.CutPrefix(string(key), corev1.DefaultResourceRequestsPrefix)
	switch name = corev1.ResourceName(strings.TrimPrefix(bare, "limits.")); name {
	case corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods, "count/pods":
		return name, true
	default:
		return name, isRequest && device.IsExtended(name)
	}
}
