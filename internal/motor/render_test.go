package motor_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/motor/objects"
	"github.com/mlplat/kubectl-mlplat/internal/ui"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// TestGolden renders each testdata/motor/<generation>-<case>/ folder.
func TestGolden(t *testing.T) {
	folders, _ := filepath.Glob(filepath.Join(goldenFolder, "*-*"))
	if len(folders) == 0 {
		t.Fatal("no cases")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			generation, _, _ := strings.Cut(filepath.Base(folder), "-")
			input := inputOf(t, generation)
			input.UserConfig.Text, input.Env.Text = readText(t, folder, "user_config.json"), readText(t, folder, "env.json")
			b := render(t, input, bundle.Memory{})
			if len(b.Warnings) > 0 {
				t.Errorf("warnings: %q", b.Warnings)
			}
			var got bytes.Buffer
			if err := ui.Manifests(&got, "yaml", b.Objects); err != nil {
				t.Fatal(err)
			}
			if *update {
				if err := os.WriteFile(filepath.Join(folder, "golden.yaml"), got.Bytes(), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(readText(t, folder, "golden.yaml"), got.String()); diff != "" {
				t.Errorf("-golden +got (run with -update to accept):\n%s", diff)
			}
			stored := render(t, parse(t, input).Stored(), bundle.Memory{})
			if diff := cmp.Diff(manifests(b), manifests(stored)); diff != "" {
				t.Errorf("the stored input renders differently:\n%s", diff)
			}
		})
	}
}

func TestOnlyThePodsThatReadASettingRestart(t *testing.T) {
	const controller, coordinator = "mindie-motor-controller", "mindie-motor-coordinator"
	for _, test := range []struct {
		assignment, env string
		restarted       []string
	}{
		{assignment: "p_instances_num=3"},
		{assignment: `p_pod_npu_num="2"`},
		{assignment: "coordinator_infer_node_port=30001"},
		{assignment: "motor_controller_config.logging_config.log_level=DEBUG"},
		{assignment: "motor_coordinator_config.exception_config.max_retry=9"},
		{assignment: "north_config.name=north"},
		{assignment: "motor_coordinator_config.scheduler_config.scheduler_type=round_robin", restarted: []string{coordinator}},
		{assignment: "single_d_instance_pod_num=2", restarted: []string{"vllm-d0"}},
		{assignment: "motor_engine_decode_config.engine_config.max_model_len=1", restarted: []string{controller, coordinator, "vllm-d0"}},
		{assignment: "motor_engine_decode_config.engine_config.tensor_parallel_size=1", restarted: []string{controller, coordinator, "vllm-p0", "vllm-d0"}},
		{assignment: "image_name=other:2", restarted: []string{controller, coordinator, "vllm-p0", "vllm-d0"}},
		{env: `"THREADS": "8"`},
		{env: `"THREADS": 9`, restarted: []string{"vllm-p0"}},
	} {
		t.Run(test.assignment+test.env, func(t *testing.T) {
			input := inputOf(t, motorfixture.June, strings.Fields(test.assignment)...)
			if test.env != "" {
				input.Env.Text = strings.Replace(input.Env.Text, `"THREADS": 8`, test.env, 1)
			}
			got := restarted(t, render(t, inputOf(t, motorfixture.June), bundle.Memory{}), render(t, input, bundle.Memory{}))
			if !slices.Equal(got, test.restarted) {
				t.Errorf("restarted %q, want %q", got, test.restarted)
			}
		})
	}
}

func TestEncodeHasItsOwnPodCount(t *testing.T) {
	b := render(t, inputOf(t, motorfixture.June, "e_instances_num=1", "single_e_instance_pod_num=3"), bundle.Memory{})
	if got := *deployment(t, b, "vllm-e0").Spec.Replicas; got != 3 {
		t.Errorf("%d pods, want 3", got)
	}
}

func TestALongJobIDGivesValidLabels(t *testing.T) {
	b := render(t, inputOf(t, motorfixture.June, "job_id="+strings.Repeat("a", 63)), bundle.Memory{})
	for _, object := range b.Objects {
		if _, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchLabels: object.Manifest.GetLabels()}); err != nil {
			t.Errorf("%s: %v", object.Ref(), err)
		}
	}
}

func TestDisablingAVolumeRenamesNoOther(t *testing.T) {
	b := render(t, inputOf(t, motorfixture.Newer,
		`storage=[{"enable": false, "type": "nfs"}, {"type": "pvc", "storage_class_name": "fast"}]`), bundle.Memory{})
	if manifests(b)["PersistentVolumeClaim/mindie-motor-store-1"] == nil {
		t.Error("the second entry's claim is not mindie-motor-store-1")
	}
}

func TestAcceleratorTypeIsLearntFromTheNodes(t *testing.T) {
	for want, values := range map[string][]string{
		"module-A3-8":  {"module-A3-8", "module-A3-8", "module-910b-8"},
		"module-a3-16": {"a3-one", "a3-two"},
	} {
		var nodes []corev1.Node
		for _, value := range values {
			nodes = append(nodes, corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"accelerator-type": value}}})
		}
		input, memory := inputOf(t, motorfixture.Newer), emptyMemory()
		objects.PinAcceleratorType(parse(t, input), memory, nodes)
		b := render(t, input, render(t, input, memory).Memory())
		if got := deployment(t, b, "vllm-p0").Spec.Template.Spec.NodeSelector["accelerator-type"]; got != want {
			t.Errorf("nodes %q: accelerator-type %q, want %q", values, got, want)
		}
	}
}
