package harness

import (
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// Keys for Answer and Send.
const (
	Enter = "\r"
	CtrlC = "\x03"
)

// Terminal is a run on a pseudo-terminal. All that it prints is in Stdout, escape sequences included.
type Terminal struct {
	*Process
	keyboard *os.File
	initial  *term.State
	restored bool
	// seen is how much of Text the calls of Expect have consumed.
	seen int
	// answered counts the prompts.
	answered int
}

// Terminal starts the plugin on a terminal that is 120 columns wide.
func (r Runner) Terminal(args ...string) *Terminal {
	r.fixture.T.Helper()
	return r.TerminalOfWidth(120, args...)
}

// TerminalOfWidth starts the plugin on a terminal. Standard input is the terminal too, unless Stdin was given.
func (r Runner) TerminalOfWidth(columns uint16, args ...string) *Terminal {
	f := r.fixture
	f.T.Helper()
	keyboard, device, err := pty.Open()
	f.Check(err)
	f.T.Cleanup(func() { _, _ = device.Close(), keyboard.Close() })
	f.Check(pty.Setsize(device, &pty.Winsize{Rows: 50, Cols: columns}))
	t := &Terminal{Process: r.newProcess(f.Plugin(), args), keyboard: keyboard}
	t.initial, err = term.GetState(int(device.Fd()))
	f.Check(err)

	t.cmd.Stdout, t.cmd.Stderr = device, device
	if t.cmd.Stdin == nil {
		t.cmd.Stdin = device
	}
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
	displayed := make(chan struct{})
	go func() {
		defer close(displayed)
		_, _ = io.Copy(&t.stdout, keyboard) // It ends with an error once the device is closed.
	}()
	drainProxy := t.drain
	t.drain = func() {
		final, err := term.GetState(int(keyboard.Fd()))
		t.restored = err == nil && *final == *t.initial
		_ = device.Close()
		<-displayed
		if drainProxy != nil {
			drainProxy()
		}
	}
	t.start()
	return t
}

var controlSequence = regexp.MustCompile(`\x1b(\[[0-9;?]*[a-zA-Z]|\[[0-9;?]*\z|[78]|\z)|\r`)

// Text returns the output so far without escape sequences and carriage returns.
func (t *Terminal) Text() string { return controlSequence.ReplaceAllString(t.Stdout(), "") }

// Expect waits for a text that comes after the one last expected.
func (t *Terminal) Expect(text string) {
	t.fixture.T.Helper()
	t.await(text, func() bool {
		at := strings.Index(t.Text()[t.seen:], text)
		if at >= 0 {
			t.seen += at + len(text)
		}
		return at >= 0
	})
}

// Answer types keys at the next prompt, as in Answer("y" + Enter). This terminal never says where its cursor is.
func (t *Terminal) Answer(keys string) {
	t.fixture.T.Helper()
	t.await("a prompt", func() bool { return strings.Count("\n"+t.Text(), "\n? ") > t.answered })
	t.answered++
	t.Send(keys)
}

// Send types keys at once. To answer a prompt use Answer.
func (t *Terminal) Send(keys string) {
	t.fixture.T.Helper()
	_, err := t.keyboard.WriteString(keys)
	t.fixture.Check(err)
}

// Wait waits for the end of the process, and asserts that it left the terminal as it found it.
func (t *Terminal) Wait() *Result {
	t.fixture.T.Helper()
	result := t.Process.Wait()
	if raw := result.Stdout; !t.restored || strings.LastIndex(raw, "\x1b[?25l") > strings.LastIndex(raw, "\x1b[?25h") {
		t.fixture.T.Errorf("the terminal's mode or cursor was not restored: %v", result)
	}
	return result
}
