package sandbox

import (
	"context"
	"net"
	"net/http"

	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// listenAsPodNetwork opens the loopback port that stands in for the simulated pods' addresses.
// The API server takes it as its proxy, since it refuses to reach a pod that has a loopback address itself.
func (c *Cluster) listenAsPodNetwork() (err error) {
	if c.podNetwork, err = net.Listen("tcp", "127.0.0.1:0"); err == nil {
		c.cleanups = append(c.cleanups, func() { _ = c.podNetwork.Close() })
	}
	return err
}

// servePodNetwork also starts the exporters, which are all that listens on it.
func (c *Cluster) servePodNetwork(ctx context.Context, simulation *simulator.Simulator) error {
	if c.podNetwork == nil {
		return nil
	}
	server := &http.Server{Handler: http.HandlerFunc(simulation.ServePodNetwork)}
	c.cleanups = append(c.cleanups, func() { _ = server.Close() })
	go func() { _ = server.Serve(c.podNetwork) }()
	return simulation.StartExporters(ctx, simulator.DefaultNodes(c.Roomy))
}
