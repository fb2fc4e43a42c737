package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
)

// batchSize is within etcd's limits on a transaction: 128 operations and 1.5 MiB.
const batchSize = 120

type object interface {
	runtime.Object
	metav1.Object
}

// grow adds to the fleet until it has the given size. Objects go straight into the sandbox's etcd:
// through the API server each pod would take two requests.
func (c *cluster) grow(ctx context.Context, pods, nodes int) error {
	progress("loading %d pods on %d nodes", pods, nodes)
	if c.pods == 0 {
		for i := range fleetNamespaces {
			if err := c.createNamespace(ctx, fleetNamespace(i)); err != nil {
				return err
			}
		}
	}
	// etcd still knows nodes by their first name.
	if err := c.load(ctx, "nodes", "minions", c.nodes, nodes, func(i int) object { return fleetNode(i) }); err != nil {
		return err
	}
	if err := c.load(ctx, "pods", "pods", c.pods, pods, func(i int) object {
		pod := fleetPod(i)
		pod.Spec.NodeName = fleetNodeName(c.nodeOf(i, nodes))
		return pod
	}); err != nil {
		return err
	}
	c.pods, c.nodes = pods, nodes
	return nil
}

// nodeOf spreads the pods that are being added over the nodes that were.
func (c *cluster) nodeOf(pod, nodes int) int {
	return nodes - 1 - pod%max(nodes-c.nodes, 1)
}

// load stores the objects numbered from first up to end, and waits until the watch cache has the last.
func (c *cluster) load(ctx context.Context, resource, prefix string, first, end int, build func(int) object) error {
	type put struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	}
	type operation struct {
		Put put `json:"requestPut"`
	}
	serializer := protobuf.NewSerializer(nil, nil)
	var last object
	for ; first < end; first += batchSize {
		var batch []operation
		for i := first; i < min(first+batchSize, end); i++ {
			last = build(i)
			value, err := runtime.Encode(serializer, last)
			if err != nil {
				return err
			}
			batch = append(batch, operation{put{[]byte(path.Join("/registry", prefix, last.GetNamespace(), last.GetName())), value}})
		}
		if err := c.transact(ctx, map[string][]operation{"success": batch}); err != nil {
			return err
		}
	}
	if last == nil {
		return nil
	}
	return await(ctx, "the watch cache", func() error {
		return c.client.CoreV1().RESTClient().Get().NamespaceIfScoped(last.GetNamespace(), last.GetNamespace() != "").
			Resource(resource).Name(last.GetName()).Param("resourceVersion", "0").Do(ctx).Error()
	})
}

func (c *cluster) transact(ctx context.Context, transaction any) error {
	body, err := json.Marshal(transaction)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.Etcd+"/v3/kv/txn", bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd answered %s: %s", response.Status, answer)
	}
	return err
}
