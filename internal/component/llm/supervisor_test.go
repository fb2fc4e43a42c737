//go:build linux

package llm

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

func TestSupervisorRestartsTheInstanceWhenOneEngineDies(t *testing.T) {
	instance := newTestInstance(t)
	leader, first := instance.start(0, "a"), instance.start(1, "a")
	leader.awaitLog("waiting: 127.0.0.4 does not answer")
	leader.awaitProbe("/ready", http.StatusServiceUnavailable)
	first.awaitProbe("/ready", http.StatusOK)
	scraped := *first
	scraped.address = net.JoinHostPort(instance.hosts[1], instance.enginePort)
	scraped.awaitProbe("/metrics", http.StatusOK)

	second := instance.start(2, "a")
	leader.awaitLog("engine: started with --leader 127.0.0.2 --rank=0\n")
	first.awaitLog("engine: started with --leader 127.0.0.2 --rank=1 --headless\n")
	second.awaitLog("engine: started")
	leader.awaitProbe("/ready", http.StatusOK)

	second.endEngine(7)
	second.awaitExit(7)
	second = instance.start(2, "a")
	leader.awaitExit(0)
	first.awaitExit(0)

	leader = instance.start(0, "a")
	instance.start(1, "a")
	second.awaitLog("engine: started")
	leader.awaitProbe("/ready", http.StatusOK)
}

func TestSupervisorKeepsTemplatesApart(t *testing.T) {
	instance := newTestInstance(t)
	leader, worker := instance.start(0, "old"), instance.start(2, "new")
	instance.start(1, "old")
	leader.awaitLog("waiting: 127.0.0.4 has another pod template")
	worker.awaitProbe("/ready", http.StatusOK)

	leader.terminate()
	leader.awaitExit(0)
	if strings.Contains(leader.log(), "engine: started") {
		t.Errorf("an engine started in an instance of two templates:\n%s", leader.log())
	}
}

func TestSupervisorDrainsTheLeaderWhenAWorkerIsStopped(t *testing.T) {
	instance := newTestInstance(t)
	leader, first, second := instance.start(0, "a"), instance.start(1, "a"), instance.start(2, "a")
	first.awaitLog("engine: started")
	second.awaitLog("engine: started")
	leader.awaitProbe("/ready", http.StatusOK)

	second.terminate()
	leader.awaitLog("engine: draining")
	leader.awaitProbe("/ready", http.StatusServiceUnavailable)
	for _, pod := range []*testPod{leader, first, second} {
		pod.awaitProbe("/alive", http.StatusOK)
	}

	leader.endEngine(0)
	for _, pod := range []*testPod{leader, first, second} {
		pod.awaitExit(0)
	}
}

// testInstance runs three real supervisors, each on a loopback address of its own.
type testInstance struct {
	t                *testing.T
	hosts            []string
	port, enginePort string
}

func newTestInstance(t *testing.T) *testInstance {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the supervisor is a Python program, and python3 is not on PATH")
	}
	t.Parallel()
	return &testInstance{t: t, hosts: []string{"127.0.0.2", "127.0.0.3", "127.0.0.4"}, port: reservePort(t), enginePort: reservePort(t)}
}

// reservePort binds a port without listening. The kernel then gives it to nobody else,
// while a server that asks for it by number, with SO_REUSEADDR, still gets it.
func reservePort(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Close(socket) })
	if err := syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{}); err != nil {
		t.Fatal(err)
	}
	address, err := syscall.Getsockname(socket)
	if err != nil {
		t.Fatal(err)
	}
	return strconv.Itoa(address.(*syscall.SockaddrInet4).Port)
}

type testPod struct {
	t       *testing.T
	process *exec.Cmd
	stdin   io.Writer
	logPath string
	address string
	exited  chan struct{}
}

func (i *testInstance) start(rank int, revision string) *testPod {
	t := i.t
	pod := &testPod{t: t, logPath: filepath.Join(t.TempDir(), "log"), address: net.JoinHostPort(i.hosts[rank], i.port), exited: make(chan struct{})}
	log, err := os.Create(pod.logPath)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	pod.process = exec.CommandContext(t.Context(), "python3", "supervisor.py", "python3", "testdata/engine.py", "--leader", "$(MLPLAT_LEADER)", "--rank=$(MLPLAT_RANK)")
	pod.process.Stderr = log
	pod.process.Env = append(os.Environ(),
		"MLPLAT_POD_NAME=qwen-0-"+strconv.Itoa(rank), "MLPLAT_HOSTS="+strings.Join(i.hosts, ","), "MLPLAT_POD_IP="+i.hosts[rank],
		"MLPLAT_REVISION="+revision, "MLPLAT_SUPERVISOR_PORT="+i.port, "MLPLAT_ENGINE_PORT="+i.enginePort,
		"MLPLAT_HEALTH_PATH=/health", "MLPLAT_WORKER_ARGS=--headless", "MLPLAT_WORKER_METRICS=empty",
		"MLPLAT_DRAIN_DELAY=0", "MLPLAT_DRAIN_TIMEOUT=600")
	if pod.stdin, err = pod.process.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if err := pod.process.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = pod.process.Wait() // awaitExit reads the code.
		close(pod.exited)
	}()
	t.Cleanup(func() { <-pod.exited })
	return pod
}

func (p *testPod) log() string {
	text, err := os.ReadFile(p.logPath)
	if err != nil {
		p.t.Fatal(err)
	}
	return string(text)
}

func (p *testPod) terminate() {
	if err := p.process.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
}

func (p *testPod) endEngine(code int) { fmt.Fprintln(p.stdin, code) }

func (p *testPod) await(what string, done func() bool) {
	p.t.Helper()
	condition := func(context.Context) (bool, error) { return done(), nil }
	if err := wait.PollUntilContextTimeout(p.t.Context(), 50*time.Millisecond, 2*time.Minute, true, condition); err != nil {
		p.t.Fatalf("%s: never saw %s; its log:\n%s", p.address, what, p.log())
	}
}

func (p *testPod) awaitLog(text string) {
	p.t.Helper()
	p.await(strconv.Quote(text), func() bool { return strings.Contains(p.log(), text) })
}

func (p *testPod) awaitProbe(path string, status int) {
	p.t.Helper()
	p.await(fmt.Sprint(status, " on ", path), func() bool {
		response, err := http.Get("http://" + p.address + path)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == status
	})
}

func (p *testPod) awaitExit(code int) {
	p.t.Helper()
	p.await(fmt.Sprint("exit code ", code), func() bool {
		select {
		case <-p.exited:
			return p.process.ProcessState.ExitCode() == code
		default:
			return false
		}
	})
}
