package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

// capacityStack has pods of three shapes. Its verb takes the number of accelerators of the largest.
const capacityStack = `apiVersion: mlplat/v1
name: bench
namespace: capacity
apps:
  web: {image: registry.example/app:1, replicas: 20, resources: {requests: {cpu: 2, memory: 4Gi}}}
  embed: {image: registry.example/app:1, replicas: 8, accelerators: 1}
  chat: {image: registry.example/app:1, replicas: 4, accelerators: %d, resources: {requests: {cpu: 16, memory: 128Gi}}}
`

// capacity takes the cost of the check to be the difference that skipping it makes to a dry run.
func (b *bench) capacity(ctx context.Context) error {
	c, err := b.startCluster(ctx, sandbox.Options{APIOnly: true})
	if err != nil {
		return err
	}
	defer c.Stop()
	if err := errors.Join(c.createNamespace(ctx, "capacity"), c.grow(ctx, b.pods[0], b.nodes), b.checkCapacity(ctx)); err != nil {
		return err
	}
	if err := b.write("mlplat.yaml", fmt.Sprintf(capacityStack, 4)); err != nil {
		return err
	}
	const with, without = "deploy --dry-run", "with --skip-check capacity"
	r := newResults("Capacity check on %d nodes with %d pods", c.nodes, c.pods)
	if err := b.race(ctx, r, b.rounds,
		b.command(with, us, "deploy", "--dry-run"),
		b.command(without, us, "deploy", "--dry-run", "--skip-check", "capacity"),
	); err != nil {
		return err
	}
	return r.print(os.Stdout, target{"the check's CPU seconds", r.cpu(with) - r.cpu(without), 1})
}

// checkCapacity proves that the check runs here, by asking for a pod that no node can take.
func (b *bench) checkCapacity(ctx context.Context) error {
	if err := b.write("mlplat.yaml", fmt.Sprintf(capacityStack, gpusPerNode+1)); err != nil {
		return err
	}
	out, err := b.output(ctx, b.programs[us], "deploy", "--dry-run", "-o", "json")
	if err == nil || !bytes.Contains(out, []byte(`"check": "capacity"`)) {
		return errors.Join(errors.New("the capacity check did not refuse a pod that is too large"), err)
	}
	return nil
}
