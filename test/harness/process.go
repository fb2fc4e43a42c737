package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// Process is a run that is under way. It is killed when the test ends.
type Process struct {
	fixture        *Fixture
	user           *User
	cmd            *exec.Cmd
	stdout, stderr syncBuffer
	auditStart     int64
	// drain, if set, waits for what outlasts the process: its terminal's output and its proxy's requests.
	drain  func()
	exited chan struct{}
}

func (p *Process) start() *Process {
	f := p.fixture
	f.T.Helper()
	p.auditStart = f.auditSize()
	f.Check(p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // The exit code tells all.
		if p.drain != nil {
			p.drain()
		}
	}()
	f.T.Cleanup(func() {
		p.Signal(os.Kill)
		<-p.exited
	})
	return p
}

// Stdout returns what the process has written there so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns what the process has written there so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Running reports whether the process has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Await waits until either stream holds a text.
func (p *Process) Await(text string) {
	p.fixture.T.Helper()
	p.await(text, func() bool { return strings.Contains(p.Stdout(), text) || strings.Contains(p.Stderr(), text) })
}

func (p *Process) await(text string, found func() bool) {
	p.fixture.T.Helper()
	p.fixture.Eventually(func() error {
		p.fixture.T.Helper()
		running := p.Running()
		if found() {
			return nil
		}
		if !running {
			p.fixture.T.Fatalf("ended without printing %q: %v", text, p.Wait())
		}
		return fmt.Errorf("%s has not printed %q:\n%s%s", p.commandLine(), text, p.Stdout(), p.Stderr())
	})
}

// Wait waits for the end of the process.
func (p *Process) Wait() *Result {
	f := p.fixture
	f.T.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		f.T.Fatalf("%s still runs after %v:\n%s%s", p.commandLine(), patience, p.Stdout(), p.Stderr())
	}
	return &Result{Stdout: p.Stdout(), Stderr: p.Stderr(), Code: p.cmd.ProcessState.ExitCode(), process: p, auditEnd: f.auditSize()}
}

func (p *Process) commandLine() string {
	return filepath.Base(p.cmd.Path) + " " + strings.Join(p.cmd.Args[1:], " ")
}

func (f *Fixture) auditSize() int64 {
	f.T.Helper()
	info, err := os.Stat(f.Cluster.AuditLog())
	if os.IsNotExist(err) {
		return 0
	}
	f.Check(err)
	return info.Size()
}

type syncBuffer struct {
	mutex sync.Mutex
	text  strings.Builder
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.Write(data)
}

func (b *syncBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.String()
}
