package llm

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

func python(t *testing.T, env []string, args ...string) *exec.Cmd {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not on PATH")
	}
	command := exec.CommandContext(t.Context(), "python3", append([]string{"-B"}, args...)...)
	command.Env = append(os.Environ(), env...)
	return command
}

// startKeyProxy runs the proxy in front of a server of the test's. Its child only waits, and exits with 7 when told to stop.
func startKeyProxy(t *testing.T, router http.HandlerFunc) (address string, proxy *exec.Cmd) {
	server := httptest.NewServer(router)
	t.Cleanup(server.Close)
	port := reservePort(t)
	_, routerPort, _ := net.SplitHostPort(server.Listener.Addr().String())
	proxy = python(t, []string{"MLPLAT_API_KEY=right", "MLPLAT_HOST=127.0.0.1", "MLPLAT_PORT=" + port, "MLPLAT_ROUTER_PORT=" + routerPort},
		"keyproxy.py", "python3", "-uc", "import signal, sys; signal.signal(15, lambda *_: sys.exit(7)); print(); sys.stdin.read()")
	stdin, _ := proxy.StdinPipe()
	stdout, _ := proxy.StdoutPipe()
	if err := proxy.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = stdin.Close(), proxy.Wait() })
	if _, err := bufio.NewReader(stdout).ReadString('\n'); err != nil {
		t.Fatalf("the router did not start: %v", err)
	}
	return "127.0.0.1:" + port, proxy
}

func TestKeyProxyRelaysOnlyTheRightKey(t *testing.T) {
	var served atomic.Int32
	address, proxy := startKeyProxy(t, func(w http.ResponseWriter, r *http.Request) {
		served.Add(1)
		size, _ := io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, size)
	})
	const unauthorized = `401 {"error":"Unauthorized"}`
	// One client, so that each request would reuse the connection before it if it could.
	client := &http.Client{Transport: &http.Transport{}}
	for _, c := range []struct {
		request, authorization string
		size                   int
		want                   string
	}{
		{"POST /v1/completions", "Bearer right", 1 << 20, "200 1048576"},
		{"POST /v1/completions", "", 10, unauthorized},
		{"GET /liveness", "", 0, "200 0"},
		{"GET /workers", "Bearer righ", 0, unauthorized},
		{"POST /liveness", "Bearer wrong", 1 << 16, unauthorized},
		{"GET /liveness/../workers", "Bearer ", 0, unauthorized},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		request, _ := http.NewRequestWithContext(t.Context(), method, "http://"+address+path, strings.NewReader(strings.Repeat("x", c.size)))
		request.Header.Set("Authorization", c.authorization)
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if got := fmt.Sprintf("%d %s", response.StatusCode, body); got != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.request, c.authorization, got, c.want)
		}
	}
	if served.Load() != 2 {
		t.Errorf("the router saw %d requests, want 2", served.Load())
	}
	if err := proxy.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if _ = proxy.Wait(); proxy.ProcessState.ExitCode() != 7 {
		t.Errorf("the proxy ended with %s, want the router's code", proxy.ProcessState)
	}
}

func TestKeyProxyStreamsAndPassesOnAHangUp(t *testing.T) {
	var cancelled atomic.Bool
	address, _ := startKeyProxy(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "first token")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		cancelled.Store(true)
	})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/v1/stream", nil)
	request.Header.Set("Authorization", "Bearer right")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(response.Body).ReadString('\n'); line != "first token\n" {
		t.Errorf("got %q", line)
	}
	response.Body.Close()
	done := func(context.Context) (bool, error) { return cancelled.Load(), nil }
	if wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, done) != nil {
		t.Error("the router's request outlived its caller")
	}
}

func TestKeyMiddlewareGuardsEveryPathButProbes(t *testing.T) {
	const script = `
import asyncio, keymiddleware
async def engine(scope, receive, send): await send({"status": 200})
async def send(message): print(message.get("status", ""), end="")
for path, key in ("/health", b""), ("/metrics", b""), ("/invocations", b""), ("/score", b"wrong"), ("/score", b"right"):
    scope = {"type": "http", "method": "POST", "path": path, "headers": [(b"authorization", b"Bearer " + key)]}
    asyncio.run(keymiddleware.RequireKey(engine)(scope, None, send))
    print(end=" ")`
	if got, _ := python(t, []string{"VLLM_API_KEY=right"}, "-c", script).CombinedOutput(); string(got) != "200 200 401 401 200 " {
		t.Errorf("got %s", got)
	}
	if got, err := python(t, []string{"VLLM_API_KEY="}, "-c", script).CombinedOutput(); err == nil || !strings.Contains(string(got), "the API key is empty") {
		t.Errorf("with an empty key: %s", got)
	}
}
