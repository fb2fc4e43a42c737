//go:build corpus

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// TestMotorCorpusDeploys takes each of Motor's real configs to Ready, with the scripts of the version that it was written for.
func TestMotorCorpusDeploys(t *testing.T) {
	t.Parallel()
	configs, _ := filepath.Glob(filepath.Join(os.Getenv("MLPLAT_MOTOR_CORPUS"), "corpus", "*", "user_config.json"))
	if len(configs) == 0 {
		t.Fatal("MLPLAT_MOTOR_CORPUS must name the folder that holds corpus/")
	}
	faults := map[string]string{
		"jun-vllm-glm5-a2":    "kv_cache_pool_config.eviction_ratio: is required",
		"jun-vllm-qwen30b-a3": "kv_cache_pool_config.eviction_ratio: is required",
	}
	for _, path := range configs {
		name := filepath.Base(filepath.Dir(path))
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			f.Check(os.CopyFS(f.Dir, motorfixture.Checkout(motorGenerationOf(name))))
			flags := motorCorpusFlags(f, path)
			if fault := faults[name]; fault != "" {
				f.Run(append([]string{"deploy"}, flags...)...).Exits(2).Says(fault).WroteNothing()
				return
			}
			var rendered any
			f.MustRun(append([]string{"render", "-o", "json"}, flags...)...).JSON(&rendered)
			motorProvideFor(f, rendered)
			motorInstallCRD(f)
			motorOperate(f, append([]string{"deploy"}, flags...)...).Exits(0).Says("Ready")
			f.MustRun(append([]string{"deploy"}, flags...)...).WroteNothing()
		})
	}
}

func motorGenerationOf(name string) string {
	switch {
	case strings.HasPrefix(name, "jun-"):
		return motorfixture.June
	case strings.Contains(name, "hostipc"), strings.Contains(name, "ascend950"):
		return motorfixture.Latest
	default:
		return motorfixture.Newer
	}
}

// motorCorpusFlags moves the service to the test's namespace and ports, and fills in its placeholders once they have been refused.
func motorCorpusFlags(f *harness.Fixture, path string) []string {
	port := f.Port()
	flags := []string{"-f", path, "--set=motor_deploy_config.job_id=" + f.Namespace}
	for i, key := range []string{"coordinator_infer", "coordinator_obs", "controller_observability"} {
		flags = append(flags, fmt.Sprintf("--set=motor_deploy_config.%s_node_port=%d", key, port+int32(i)))
	}
	text, err := os.ReadFile(path)
	f.Check(err)
	if assignments := motorfixture.FillPlaceholders(string(text)); len(assignments) > 0 {
		refusal := f.Run(append([]string{"deploy"}, flags...)...).Exits(2)
		for _, assignment := range assignments {
			key, _, _ := strings.Cut(assignment, "=")
			refusal.Says(key + ": ")
			flags = append(flags, "--set="+assignment)
		}
	}
	return flags
}

// motorProvideFor adds the nodes and storage classes that manifests ask for. Motor's pods tolerate no taint,
// so these nodes are open to the pods of other tests, and must outlast them all.
func motorProvideFor(f *harness.Fixture, content any) {
	switch content := content.(type) {
	case []any:
		for _, item := range content {
			motorProvideFor(f, item)
		}
	case map[string]any:
		for _, value := range content {
			motorProvideFor(f, value)
		}
		if class, ok := content["storageClassName"].(string); ok {
			object := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: class}, Provisioner: simulator.Provisioner}
			if _, err := f.Client.StorageV1().StorageClasses().Create(f.T.Context(), object, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
				f.Check(err)
			}
		}
		if selector, ok := content["nodeSelector"].(map[string]any); ok {
			motorAddNode(f, selector)
		}
	}
}

func motorAddNode(f *harness.Fixture, selector map[string]any) {
	node := simulator.Node{
		Name: fmt.Sprintf("motor-%.4x", sha256.Sum256(fmt.Append(nil, selector))), CPU: "2048", Memory: "8Ti", Pods: 1000,
		Labels: map[string]string{}, Taints: []corev1.Taint{{Key: harness.PoolKey, Effect: corev1.TaintEffectPreferNoSchedule}},
	}
	for key, value := range selector {
		node.Labels[key] = fmt.Sprint(value)
	}
	switch node.Labels["accelerator"] {
	case "huawei-npu":
		node.Accelerators = map[string]int64{"huawei.com/npu": 512}
	case "huawei-Ascend910":
		node.Accelerators = map[string]int64{simulator.NPU: 512}
	}
	nodes := f.Client.CoreV1().Nodes()
	if _, err := nodes.Create(f.T.Context(), node.Object(f.Cluster.KubeletPort), metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		f.Check(err)
	}
	// The API server taints a new node as not ready, until a controller has seen it.
	f.Eventually(func() error {
		live, err := nodes.Get(f.T.Context(), node.Name, metav1.GetOptions{})
		if err == nil && len(live.Spec.Taints) > len(node.Taints) {
			err = fmt.Errorf("node %s has the taints %v", node.Name, live.Spec.Taints)
		}
		return err
	})
}

// TestMotorCorpusIsAdopted starts from the very manifests that Motor's deployer wrote.
func TestMotorCorpusIsAdopted(t *testing.T) {
	t.Parallel()
	for mode, added := range map[string]string{"multi_deployment": "+vllm-d1", "infer_service_set": "+vllm-0-decode-1"} {
		t.Run(mode, func(t *testing.T) {
			m := setupMotor(t, mode)
			motorInstallCRD(m.Fixture)
			moved := strings.NewReplacer(
				`"mindie-motor"`, fmt.Sprintf("%q", m.Namespace), "-mindie-motor", "-"+m.Namespace, ".mindie-motor.", "."+m.Namespace+".",
				`"image_name": ""`, `"image_name": "registry.example/motor:1", "deploy_mode": "`+mode+`"`,
				"31015", fmt.Sprint(m.port), "31017", fmt.Sprint(m.port+1), "31027", fmt.Sprint(m.port+2))
			read := func(name string) string {
				text, err := os.ReadFile(filepath.Join(os.Getenv("MLPLAT_MOTOR_CORPUS"), "corpus", "jun-doc-kv-conductor-a2", name))
				m.Check(err)
				return moved.Replace(string(text))
			}
			m.Write("conf/env.json", read("env.json"))
			m.Kubectl("create", "configmap", "motor-config", "--from-file", m.Write("conf/user_config.json", read("user_config.json"))).Exits(0)
			list := `{"apiVersion": "v1", "kind": "List", "items": ` + read("upstream/"+mode+".json") + "}"
			m.Kubectl("apply", "--validate=false", "-f", m.Write("upstream.json", list)).Exits(0)
			if mode == "infer_service_set" {
				m.Check(motorOperator(m.Fixture).Reconcile(t.Context()))
			}
			before := m.workloads()

			m.edit(`"d_instances_num": 1`, `"d_instances_num": 2`)
			m.operate("--adopt", "--update_instance_num").Exits(0)
			m.operate("--update_config", "--set", "motor_controller_config.logging_config.log_level=DEBUG").Exits(0)
			m.wantWorkloads(before, added)
		})
	}
}
