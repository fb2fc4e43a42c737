package source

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
	"github.com/mlplat/kubectl-mlplat/internal/motor"
)

// motorCluster is what a Motor service needs to know of the cluster beyond the objects that it plans.
type motorCluster struct {
	// unmanaged means that the namespace has Motor's ConfigMap and no release: Motor's own deployer made the service.
	unmanaged bool
	// deployed is that service's config, unless unreadable says why not.
	deployed   *motor.Config
	unreadable error
	// inherited are its objects, if they are being adopted.
	inherited []bundle.Ref
	// live includes what infer-operator has made. It is empty where nothing needs it.
	live motor.Live
}

func (s *motorSource) Recall(ctx context.Context, client *kube.Client, situation Situation, last bundle.Memory) (Source, bundle.Memory, error) {
	informed := &motorSource{input: s.input, cfg: s.cfg, file: s.file}
	memory, err := informed.recall(ctx, client, situation, last)
	return informed, memory, err
}

func (s *motorSource) recall(ctx context.Context, client *kube.Client, situation Situation, last bundle.Memory) (bundle.Memory, error) {
	memory := bundle.Memory{Ports: bundle.Assignments{}, Pins: map[string]string{}}
	maps.Copy(memory.Ports, last.Ports)
	maps.Copy(memory.Pins, last.Pins)

	// An update restarts no pod, so it keeps the node selector that they have.
	if s.cfg.NeedsNodes(memory) && (situation.Mode == Anything || situation.Last == nil) {
		nodes, err := client.Typed.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: motor.NodeSelector, ResourceVersion: "0"})
		if err == nil {
			s.cfg.PinAcceleratorType(memory, nodes.Items)
		} else if !apierrors.IsForbidden(err) {
			return memory, fmt.Errorf("listing the Ascend nodes: %w", err)
		}
	}
	if err := s.readCluster(ctx, client, situation.Last != nil); err != nil {
		return memory, err
	}
	if err := s.adopt(situation, memory); err != nil {
		return memory, err
	}
	s.cfg.PinServiceID(memory, time.Now())
	return memory, nil
}

func (s *motorSource) readCluster(ctx context.Context, client *kube.Client, installed bool) error {
	name, namespace := s.Release()
	if !installed {
		switch stored, err := client.Typed.CoreV1().ConfigMaps(namespace).Get(ctx, motor.ConfigMapName, metav1.GetOptions{}); {
		case err == nil:
			s.recalled.unmanaged = true
			s.recalled.deployed, s.recalled.unreadable = s.cfg.Deployed(stored.Data)
		case !apierrors.IsNotFound(err):
			return fmt.Errorf("reading ConfigMap %s/%s: %w", namespace, motor.ConfigMapName, err)
		}
	}
	if !s.recalled.unmanaged && !s.cfg.UsesOperator() {
		return nil
	}
	snapshot, err := client.Snapshot(ctx, namespace, name, motor.LiveRefs())
	if err != nil {
		return err
	}
	s.recalled.live = snapshot.Objects
	return nil
}

// adopt works without --adopt too, so that the run is refused for ownership alone, and a diff shows what adopting would do.
func (s *motorSource) adopt(situation Situation, memory bundle.Memory) error {
	var inherited []bundle.Ref
	var err error
	switch last := situation.Last; {
	case s.recalled.deployed != nil:
		inherited, err = s.recalled.deployed.Adopt(memory, s.recalled.live, situation.Mode != Anything)
	case last != nil && !last.Outcome.Complete():
		// An adoption that was cut short has yet to prune these, and they carry no label of ours.
		inherited = slices.Clone(last.Leftovers)
	}
	if situation.Adopt {
		s.recalled.inherited = inherited
	}
	return err
}
