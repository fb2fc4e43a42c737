// Command sandbox starts, stops and describes a throwaway Kubernetes cluster on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/mlplat/kubectl-mlplat/test/sandbox"
)

const usage = `Usage: sandbox COMMAND [--dir DIR] [--roomy]

  start    start a cluster in the background, unless one is running
  stop     stop it and drop its data
  status   say whether it is running and how to reach it
  env      print shell commands that point kubectl at it
  serve    run a cluster in the foreground
  fetch    only fill the cache of binaries; fetch-prometheus adds the Prometheus that tests use

KUBERNETES_VERSION picks the release.
`

func main() {
	var options sandbox.Options
	flags := flag.NewFlagSet("sandbox", flag.ExitOnError)
	flags.StringVar(&options.Dir, "dir", ".sandbox", "folder for the kubeconfig, logs and data")
	flags.BoolVar(&options.Roomy, "roomy", false, "oversized nodes, as the end-to-end tests need")
	flags.Usage = func() {
		fmt.Fprint(os.Stderr, usage, "\n")
		flags.PrintDefaults()
	}
	commands := map[string]func(context.Context, sandbox.Options) error{
		"start": start, "stop": stop, "status": status, "env": env, "serve": serve, "fetch": fetch, "fetch-prometheus": fetchPrometheus,
	}
	if len(os.Args) < 2 || commands[os.Args[1]] == nil || flags.Parse(os.Args[2:]) != nil || flags.NArg() > 0 {
		flags.Usage()
		os.Exit(2)
	}
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := commands[os.Args[1]](ctx, options)
	cancel()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func fetch(ctx context.Context, _ sandbox.Options) error {
	_, err := sandbox.Binaries(ctx, sandbox.Version(), os.Stderr)
	return err
}

func fetchPrometheus(ctx context.Context, _ sandbox.Options) error {
	_, err := sandbox.Prometheus(ctx, os.Stderr)
	return err
}

func serve(ctx context.Context, options sandbox.Options) error {
	cluster, err := sandbox.Start(ctx, options)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	describe(cluster)
	<-ctx.Done()
	return nil
}

func start(ctx context.Context, options sandbox.Options) error {
	if cluster, err := sandbox.Open(options.Dir); err == nil {
		if cluster.Version != sandbox.Version() || cluster.Roomy != options.Roomy {
			return fmt.Errorf("a sandbox with other settings (Kubernetes %s, roomy=%t) is running in %s: stop it first",
				cluster.Version, cluster.Roomy, cluster.Dir)
		}
		describe(cluster)
		return nil
	}
	// Fetch here, where the user can see why it takes a while.
	if err := fetch(ctx, options); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(options.Dir, "sandbox.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server := exec.Command(self, "serve", "--dir", options.Dir, fmt.Sprintf("--roomy=%t", options.Roomy))
	server.Stdout, server.Stderr, server.SysProcAttr = log, log, &syscall.SysProcAttr{Setsid: true}
	if err := server.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- server.Wait() }()
	for {
		select {
		case err := <-exited:
			text, _ := os.ReadFile(log.Name())
			return fmt.Errorf("the cluster did not start: %w\n%s", err, text)
		case <-ctx.Done():
			return errors.Join(ctx.Err(), server.Process.Signal(syscall.SIGTERM))
		case <-time.After(100 * time.Millisecond):
			if status(ctx, options) == nil {
				return nil
			}
		}
	}
}

func stop(ctx context.Context, options sandbox.Options) error {
	cluster, err := sandbox.Open(options.Dir)
	if errors.Is(err, sandbox.ErrNotRunning) {
		fmt.Println("The sandbox is not running.")
		return nil
	} else if err != nil {
		return err
	}
	if err := syscall.Kill(cluster.PID, syscall.SIGTERM); err != nil {
		return err
	}
	if err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_, err := sandbox.Open(options.Dir)
		return errors.Is(err, sandbox.ErrNotRunning), nil
	}); err != nil {
		return fmt.Errorf("waiting for process %d to end: %w", cluster.PID, err)
	}
	fmt.Println("Stopped the sandbox.")
	return nil
}

func status(_ context.Context, options sandbox.Options) error {
	cluster, err := sandbox.Open(options.Dir)
	if err == nil {
		describe(cluster)
	}
	return err
}

// env puts this program's folder on PATH too, because the Makefile builds the plugin there.
func env(_ context.Context, options sandbox.Options) error {
	cluster, err := sandbox.Open(options.Dir)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	fmt.Printf("export KUBECONFIG=%s KUBECACHEDIR=%s PATH=%s:\"$PATH\"\n", quote(cluster.Kubeconfig()),
		quote(filepath.Join(cluster.Dir, "kubectl-cache")), quote(filepath.Dir(self)+":"+cluster.Bin))
	return nil
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func describe(cluster *sandbox.Cluster) {
	fmt.Printf("Kubernetes %s is running at %s; its kubeconfig is %s\n", cluster.Version, cluster.Server, cluster.Kubeconfig())
}
