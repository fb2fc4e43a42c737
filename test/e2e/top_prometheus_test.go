package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/mlplat/kubectl-mlplat/internal/stats"
	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// topSeries takes labels as in a=1,b=2, and hours before now. An end of zero is no end.
func topSeries(now time.Time, name string, value float64, from, to time.Duration, format string, args ...any) harness.Series {
	series := harness.Series{Name: name, Value: value, Labels: labels.Set{}, From: now.Add(-from * time.Hour)}
	if to > 0 {
		series.To = now.Add(-to * time.Hour)
	}
	for pair := range strings.SplitSeq(fmt.Sprintf(format, args...), ",") {
		key, text, _ := strings.Cut(pair, "=")
		series.Labels[key] = text
	}
	return series
}

func TestTopSinceCountsCardHours(t *testing.T) {
	f := setup(t)
	f.Kubectl("label", "namespace", f.Namespace, "team=vision").Exits(0)
	const (
		util = "DCGM_FI_DEV_GPU_UTIL"
		// What Prometheus makes of the exporter's labels by default, and with honor_labels.
		renamed = "modelName=NVIDIA H100 80GB HBM3,Hostname=gpu-a,namespace=gpu-operator,pod=nvidia-dcgm-exporter-%s,UUID=%s,exported_namespace=%s,exported_pod=%s"
		honored = "modelName=%s,Hostname=gpu-b,UUID=%s,namespace=%s,pod=%s"
	)
	now, mine := time.Now(), f.Namespace
	address := f.Prometheus(
		// Two cards for 30 hours, across the edge of a query's window and a restart of the exporter.
		topSeries(now, util, 50, 31, 10, renamed, "x", "1", mine, "train-7d9f8b6c5d-bcdfg"),
		topSeries(now, util, 50, 10, 1, renamed, "y", "1", mine, "train-7d9f8b6c5d-bcdfg"),
		topSeries(now, util, 100, 31, 1, renamed, "x", "2", mine, "train-7d9f8b6c5d-hjklm"),
		// One card that two jobs scrape, and one that nobody holds.
		topSeries(now, util, 0, 5, 1, renamed+",job=a", "x", "3", mine, "notebook-0"),
		topSeries(now, util, 0, 5, 1, renamed+",job=b", "x", "3", mine, "notebook-0"),
		topSeries(now, util, 0, 31, 1, honored, "NVIDIA H100 80GB HBM3", "4", "gpu-operator", "nvidia-dcgm-exporter-z"),
		// A card that two pods share for two of four hours.
		topSeries(now, util, 20, 5, 1, honored, "Tesla T4", "5", "shop", "a"),
		topSeries(now, util, 20, 3, 1, honored, "Tesla T4", "5", "blog", "b"),
		topSeries(now, "DCGM_FI_PROF_GR_ENGINE_ACTIVE", 0.25, 5, 1, honored+",GPU_I_ID=1,GPU_I_PROFILE=1g.10gb", "NVIDIA H100 80GB HBM3", "6", "shop", "c"),
		topSeries(now, "npu_chip_info_utilization", 10, 11, 1,
			"id=0,vdie_id=v,model_name=910B3-Ascend-V1,namespace=npu-exporter,pod=npu-exporter-x,exported_namespace=shop,pod_name=d"),
		topSeries(now, "amd_gpu_gfx_activity", 75, 3, 1, "gpu_id=0,hostname=m,card_model=MI300X,gpu_compute_partition_type=spx,namespace=shop,pod=e"),
		topSeries(now, "gpu_gfx_activity", 0, 3, 1, "gpu_id=1,hostname=m,card_model=MI300X,gpu_compute_partition_type=cpx,namespace=shop,pod=f"),
	)
	runner := f.Env("MLPLAT_PROMETHEUS=" + address)
	check := func(want string, args ...string) {
		t.Helper()
		got := runner.MustRun(slices.Concat([]string{"top"}, args, []string{"--no-headers", "-o", "csv"})...).Stdout
		got = strings.NewReplacer("sandbox,", "", mine, "mine").Replace(got)
		got = regexp.MustCompile(`\.0000|(\.\d\d)00`).ReplaceAllString(got, "$1")
		if diff := cmp.Diff(strings.Fields(want), strings.Fields(got)); diff != "" {
			t.Errorf("top %v (-want +got):\n%s", args, diff)
		}
	}
	check(`blog,T4,1,0.20,0.20
		mine,H100,64,45,0.7031
		shop,910B3,10,1,0.10
		shop,H100:1g.10gb,4,1,0.25
		shop,MI300X,2,1.50,0.75
		shop,MI300X:cpx,2,,
		shop,T4,3,0.60,0.20`, "namespaces", "--since=2d")
	check("mine,notebook,H100,4,0,0 mine,train,H100,60,45,0.75", "namespaces", "--since=2d", "--idle", "-n", mine)
	check(",T4,1,0.20,0.20 vision,H100,64,45,0.7031", "namespaces", "--since=2d", "--group-by=team", "-n", mine+",blog")
	check("blog,b,T4,1,0.20,0.20", "pods", "--since=7d", "-n", "blog")
	runner.MustRun("top", "nodes", "--since=2d").Says("gpu-a", "64.0", "has readings for only 1d6h of the 2d")
	runner.Run("top", "namespaces", "--since=30m").Exits(1).Says("has no metrics", "for that period")
}

func TestTopReadsUseFromPrometheus(t *testing.T) {
	f := setup(t)
	node := f.Node(simulator.Node{Accelerators: map[string]int64{simulator.GPU: 2}})
	topPod(f, "llm", node, "server", "limits: {nvidia.com/gpu: 1}")
	const held = "UUID=1,Hostname=dcgm-exporter-x,namespace=monitoring,pod=dcgm-exporter-x,exported_namespace=%s,exported_pod=llm"
	const free = "UUID=2,Hostname=%s,namespace=monitoring,pod=dcgm-exporter-x"
	now := time.Now()
	runner := f.Env("MLPLAT_SINCE=1h", "MLPLAT_PROMETHEUS="+f.Prometheus( // the first is meant for logs
		topSeries(now, "DCGM_FI_DEV_GPU_UTIL", 60, 1, 0, held, f.Namespace),
		topSeries(now, "DCGM_FI_DEV_FB_USED", 30, 1, 0, held, f.Namespace),
		topSeries(now, "DCGM_FI_DEV_FB_FREE", 70, 1, 0, held, f.Namespace),
		topSeries(now, "DCGM_FI_DEV_GPU_UTIL", 0, 1, 0, free, node),
		topSeries(now, "DCGM_FI_DEV_FB_USED", 0, 1, 0, free, node),
		topSeries(now, "DCGM_FI_DEV_FB_FREE", 100, 1, 0, free, node),
	))

	if diff := cmp.Diff(topUse(0.6, 1, 30, 100), topRead[stats.PodRow](runner.As(f.Editor()), "pods").Items[0].AcceleratorUse); diff != "" {
		t.Errorf("the pod, for a user of one namespace (-want +got):\n%s", diff)
	}
	f.Eventually(func() error { // A large cluster is read from a cache.
		nodes := topRead[stats.NodeRow](runner, "nodes", "-l", harness.PoolKey+"="+f.Namespace)
		return topDiff(topUse(0.3, 2, 30, 200), nodes.Items[0].AcceleratorUse)
	})
}

func TestTopExplainsAPrometheusThatFails(t *testing.T) {
	f := setup(t)
	topPod(f, "llm", f.Node(simulator.Node{Accelerators: map[string]int64{simulator.GPU: 1}}), "server", "limits: {nvidia.com/gpu: 1}")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer server.Close()
	address := "--prometheus=" + strings.Replace(server.URL, "//", "//me:hunter2@", 1)

	f.MustRun("top", "pods", "-n", f.Namespace, address, "-o", "json").Says(`"busy": null`, "use is unknown", server.URL, "401").Omits("hunter2")
	f.Run("top", "ns", "--since=7d", address).Exits(1).Says(server.URL, "401").Omits("hunter2")
	f.Run("top", "ns", "--since=week", "-l", "a=b", "--watch", "--group-by=a=b").Exits(2).
		Says("such as 12h or 7d", "needs --prometheus", "-l", "--watch", "not the key of a label")
	f.Run("top", "ns", "--prometheus=localhost:9090", "--all-contexts").Exits(2).Says("such as http://", "is for one cluster")
}
