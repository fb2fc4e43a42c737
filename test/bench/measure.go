package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// measureCommand runs the bench as a small go-between. Linux starts a child's peak memory at that of its parent,
// which for the bench itself is large.
const measureCommand = "measure"

// sample is one run of a command.
type sample struct {
	Wall, CPU time.Duration
	PeakBytes int64
}

// measureChild runs a command, discards its output and prints its sample.
func measureChild(ctx context.Context, argv []string) error {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	started := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	state := cmd.ProcessState
	s := sample{Wall: time.Since(started), CPU: state.UserTime() + state.SystemTime(), PeakBytes: state.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		s.PeakBytes <<= 10
	}
	return json.NewEncoder(os.Stdout).Encode(s)
}

func (b *bench) measure(ctx context.Context, argv []string) (s sample, err error) {
	self, err := os.Executable()
	if err != nil {
		return s, err
	}
	out, err := b.output(ctx, append([]string{self, measureCommand}, argv...)...)
	if err != nil {
		return s, err
	}
	return s, json.Unmarshal(out, &s)
}

// output runs a command against the sandbox, with none of the user's settings.
func (b *bench) output(ctx context.Context, argv ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr, cmd.Env = b.dir, &stderr, []string{"HOME=" + b.dir, "KUBECONFIG=" + b.kubeconfig, "MLPLAT_OFFLINE=true"}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that the go-between ends its child
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, &stderr)
	}
	return out, nil
}

// contender is a command under the name that it is reported by.
type contender struct {
	name string
	argv []string
}

// command gives a contender, which has no program if the tool does not take part.
func (b *bench) command(name, tool string, args ...string) contender {
	return contender{name, append([]string{b.programs[tool]}, args...)}
}

func (c contender) isAbsent() bool { return c.argv[0] == "" }

// race runs the contenders in turn, round after round, and records their samples.
func (b *bench) race(ctx context.Context, into *results, rounds int, contenders ...contender) error {
	contenders = slices.DeleteFunc(contenders, contender.isAbsent)
	for round := range rounds {
		for _, c := range rotated(contenders, round) {
			s, err := b.measure(ctx, c.argv)
			if err != nil {
				return err
			}
			into.add(c.name, s)
		}
	}
	return nil
}

// rotated lets another go first in each round, so that no tool always follows the same one's aftermath.
func rotated[T any](items []T, round int) []T {
	first := round % max(len(items), 1)
	return slices.Concat(items[first:], items[:first])
}
