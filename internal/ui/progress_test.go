package ui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mlplat/kubectl-mlplat/internal/health"
)

func TestProgressOffATerminalPrintsOneLinePerChange(t *testing.T) {
	var out strings.Builder
	progress := NewProgress(Streams{Err: &out})
	update := func(web health.ComponentStatus) {
		web.Name, web.Desired = "web", 1
		progress.Update([]health.ComponentStatus{{Name: "untouched", Phase: health.Ready}, web})
	}
	stuck := health.ComponentStatus{Phase: health.Deploying, Message: "pod web-0: \x1b[2J", LastUpdated: new(time.Now())}

	update(health.ComponentStatus{Phase: health.Deploying, Message: "not created yet"})
	progress.Printf("%s created", "Deployment/web")
	update(stuck)
	update(stuck)
	update(health.ComponentStatus{Phase: health.Ready, Ready: 1})
	progress.Stop()
	update(stuck)

	want := "Deployment/web created\nweb: Deploying 0/1, pod web-0: \\x1b[2J\nweb: Ready 1/1\n"
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}

func TestWrapStaysWithinTheWindow(t *testing.T) {
	const line = "web: pod web-0: Unhealthy: statuscode 503"
	for _, tt := range []struct {
		width, limit int
		want         []string
	}{
		{80, 3, []string{"  " + line}},
		{20, 3, []string{"  web: pod web-0:", "    Unhealthy:", "    statuscode 503"}},
		{20, 1, []string{"  web: pod web-0:"}},
		{20, 0, nil},
		{1, 2, []string{" ", " "}},
	} {
		if got := wrap(line, tt.width, tt.limit); !slices.Equal(got, tt.want) {
			t.Errorf("width %d, limit %d: got %q, want %q", tt.width, tt.limit, got, tt.want)
		}
	}
}
