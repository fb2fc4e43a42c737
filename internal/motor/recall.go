package motor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kube"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
	"github.com/mlplat/kubectl-mlplat/internal/motor/objects"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// clusterState is what a Motor service needs to know of the cluster beyond the objects that it plans.
type clusterState struct {
	// unmanaged means that the namespace has Motor's ConfigMap and no release: Motor's own deployer made the service.
	unmanaged bool
	// deployed is that service's config, unless unreadable says why not.
	deployed   *config.Config
	unreadable error
	// inherited are its objects, if they are being adopted.
	inherited []bundle.Ref
	// live includes what infer-operator has made. It is empty where nothing needs it.
	live objects.Live
}

func (s *motorSource) Recall(ctx context.Context, client *kube.Client, situation source.Situation, last bundle.Memory) (source.Source, bundle.Memory, error) {
	memory := bundle.Memory{Ports: bundle.Assignments{}, Pins: map[string]string{}}
	maps.Copy(memory.Ports, last.Ports)
	maps.Copy(memory.Pins, last.Pins)

	// An update restarts no pod, so it keeps the node selector that they have.
	isUpdate := situation.Mode != source.Anything && situation.Last != nil
	if !isUpdate && objects.NeedsNodes(s.cfg, memory) {
		nodes, err := client.Core.Nodes().List(ctx, metav1.ListOptions{LabelSelector: objects.NodeSelector, ResourceVersion: "0"})
		if err == nil {
			objects.PinAcceleratorType(s.cfg, memory, nodes.Items)
		} else if !apierrors.IsForbidden(err) {
			return nil, memory, fmt.Errorf("listing the Ascend nodes: %w", err)
		}
	}
	state, err := readCluster(ctx, client, s.cfg, situation.Last != nil)
	if err != nil {
		return nil, memory, err
	}
	inherited, err := state.adopt(situation, memory)
	if err != nil {
		return nil, memory, err
	}
	if situation.Adopt {
		state.inherited = inherited
	}
	objects.PinServiceID(s.cfg, memory, time.Now())
	informed := *s
	informed.recalled = state
	return &informed, memory, nil
}

func readCluster(ctx context.Context, client *kube.Client, cfg *config.Config, installed bool) (clusterState, error) {
	var state clusterState
	name, namespace := cfg.JobID, cfg.JobID
	if !installed {
		switch stored, err := client.Core.ConfigMaps(namespace).Get(ctx, config.ConfigMapName, metav1.GetOptions{}); {
		case err == nil:
			state.unmanaged = true
			state.deployed, state.unreadable = cfg.Deployed(stored.Data)
		case !apierrors.IsNotFound(err):
			return state, fmt.Errorf("reading ConfigMap %s/%s: %w", namespace, config.ConfigMapName, err)
		}
	}
	if !state.unmanaged && !cfg.UsesOperator() {
		return state, nil
	}
	snapshot, err := client.StartListing(ctx, namespace, name).Snapshot(ctx, objects.LiveRefs())
	if err != nil {
		return state, err
	}
	state.live = snapshot.Objects
	return state, nil
}

// adopt notes in memory what must be kept of a service that Motor's own deployer made, and names its objects.
// It runs without --adopt too, so that the run is refused for ownership alone, and a diff shows what adopting would do.
func (state clusterState) adopt(situation source.Situation, memory bundle.Memory) ([]bundle.Ref, error) {
	switch last := situation.Last; {
	case state.deployed != nil:
		return objects.Adopt(state.deployed, memory, state.live, situation.Mode != source.Anything)
	case last != nil && !last.Outcome.Complete():
		// An adoption that was cut short has yet to prune these, and they carry no label of ours.
		return slices.Clone(last.Leftovers), nil
	default:
		return nil, nil
	}
}
