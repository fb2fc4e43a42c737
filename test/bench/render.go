package main

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// render times start-up, and how cost grows with the stack. It needs no cluster.
func (b *bench) render(ctx context.Context) error {
	if err := errors.Join(
		b.write("example.yaml", appsStack(2, firstImage)),
		b.write("small.yaml", appsStack(b.apps, firstImage)),
		b.write("large.yaml", appsStack(10*b.apps, firstImage)),
	); err != nil {
		return err
	}
	// Runs this short are noisy and cheap, so there are more of them.
	start := newResults("Start-up")
	if err := b.race(ctx, start, 5*b.rounds,
		b.command("mlplat render, 2 apps", us, "render", "-f", "example.yaml"),
		b.command("kubectl version --client", kubectl, "version", "--client"),
	); err != nil {
		return err
	}
	if err := start.print(os.Stdout, start.againstFastestPeer(1)...); err != nil {
		return err
	}

	growth, large, small := newResults("Growth of render"), fmt.Sprint(10*b.apps, " apps"), fmt.Sprint(b.apps, " apps")
	if err := b.race(ctx, growth, b.rounds, b.command(large, us, "render", "-f", "large.yaml"), b.command(small, us, "render", "-f", "small.yaml")); err != nil {
		return err
	}
	return growth.print(os.Stdout,
		target{"growth of time", growth.wall(large) / growth.wall(small), 10},
		target{"growth of memory", growth.peak(large) / growth.peak(small), 10})
}
