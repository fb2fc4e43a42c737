package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// checksTwoApps has rag need llm, so by default llm is written first.
const checksTwoApps = `
	defaults: {%s}
	apps:
	  llm: {image: llm, accelerators: %d}
	  rag: {image: rag, accelerators: %d, needs: [llm]}`

func TestChecksLetCardsMoveAgainstNeeds(t *testing.T) {
	f := setup(t)
	checksQuota(f, "{requests.nvidia.com/gpu: 8}")
	f.Node(checksGPUNode(8))
	f.Stack(checksTwoApps, f.OnOwnNodes(), 2, 6)
	checksPass(t, f.Runner)

	mayNotListQuotas := f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/resourcequotas") {
			http.Error(w, "forbidden", http.StatusForbidden)
			return
		}
		cluster.ServeHTTP(w, r)
	})
	// Each run leaves the order to one way of judging it. In the wrong order it would never end.
	for i, run := range []struct {
		runner harness.Runner
		skip   string
	}{{f.Runner, "capacity"}, {f.Runner, "quota"}, {mayNotListQuotas, "capacity"}} {
		f.Stack(checksTwoApps, f.OnOwnNodes(), 3+i, 5-i)
		checksPass(t, run.runner, "--skip-check", run.skip, "--timeout=1m")
	}
}
