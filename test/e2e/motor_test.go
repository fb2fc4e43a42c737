package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

const motorInferService = "mindie-motor-coordinator-infer"

func TestMotorLifeCycle(t *testing.T) {
	m := setupMotor(t, "multi_deployment")
	holder := m.Hold(m.port)
	m.deploy().Exits(3).Says(holder, "user_config.json:4", "coordinator_infer_node_port").WroteNothing()
	m.deploy("--on-conflict=auto", "--dry-run", "--output-dir", "output_yamls").Exits(0).WroteNothing()
	if files, _ := os.ReadDir(filepath.Join(m.Dir, "output_yamls")); len(files) != 13 {
		t.Errorf("output_yamls has %d files, want 13", len(files))
	}
	m.deploy("--on-conflict=auto").Exits(0).Says(motorInferService + "." + m.Namespace + ".svc:1025")
	if got := m.Read("startup/common.sh"); got != string(motorfixture.Checkout(motorfixture.June)["startup/common.sh"].Data) {
		t.Errorf("the checkout was modified:\n%s", got)
	}
	first, serviceID := m.workloads(), m.configMap()["common.sh"]
	m.MustRun("deploy", "-f", "conf/user_config.json").WroteNothing()
	m.MustRun("diff", "-f", "conf")
	m.MustRun("status", "--config", "conf/user_config.json").Says("prefill", "Ready", fmt.Sprint(m.port+1))

	m.Write("conf/env.json", strings.Replace(motorfixture.Env, "8", "16", 1))
	m.Run(motorArgs("diff")...).Exits(1).Says("THREADS=16", "restart")
	m.deploy().Exits(0)
	m.wantWorkloads(first, "~vllm-p0")
	m.MustRun("rollback", m.Namespace)
	m.wantWorkloads(first)
	if got := m.configMap()["common.sh"]; got != serviceID || strings.Contains(got, "_00000000000000") {
		t.Errorf("SERVICE_ID must be set once; common.sh went from\n%s\nto\n%s", serviceID, got)
	}
	if got := m.Service(motorInferService).Spec.Ports[0].NodePort; got != m.port+1 {
		t.Errorf("the node port is %d, want the remapped %d", got, m.port+1)
	}

	m.MustRun("delete", m.Namespace, "--yes")
	if left := m.workloads(); len(left) > 0 {
		t.Errorf("delete left %d workloads", len(left))
	}
	if _, err := m.Client.RbacV1().ClusterRoleBindings().Get(t.Context(), "mindie-controller-binding-"+m.Namespace, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("after delete, reading the ClusterRoleBinding gives %v", err)
	}
}

func TestMotorUpdatesChangeOnlyWhatTheyName(t *testing.T) {
	m := setupMotor(t, "multi_deployment")
	m.deploy("--update_config").Exits(3).Says("deploy first").WroteNothing()
	m.deploy().Exits(0)
	before := m.workloads()

	m.edit(`"INFO"`, `"DEBUG"`)
	m.deploy("--update_instance_num").Exits(3).Says("log_level changed", "user_config.json:16").WroteNothing()
	m.deploy("--update_config", "--set", "motor_engine_decode_config.engine_config.max_model_len=1", "--set", "motor_deploy_config.p_instances_num=2").
		Exits(3).Says("max_model_len changed from 4096 to 1", "does not scale").Omits("log_level").WroteNothing()
	m.deploy("--update_config", "--dry-run").Exits(0).WroteNothing()
	if got, want := motorChanges(m.deploy("--update_config", "-o", "json")), []string{"updated ConfigMap/motor-config"}; !slices.Equal(got, want) {
		t.Errorf("--update_config made %q, want %q", got, want)
	}

	m.edit(`"p_instances_num": 1`, `"p_instances_num": 3`)
	m.deploy("--update_instance_num").Exits(0)
	m.wantWorkloads(before, "+vllm-p1", "+vllm-p2")
	m.MustRun("scale", m.Namespace, "prefill=2")
	m.wantWorkloads(before, "+vllm-p1")
	if got := m.configMap()["user_config.json"]; !strings.Contains(got, `"DEBUG"`) || !strings.Contains(got, `"p_instances_num": 2`) {
		t.Errorf("the pods read:\n%s", got)
	}
	m.deploy("--dry-run").Exits(0).Says("undoes 'scale prefill=2'")
	m.Run("scale", m.Namespace, "controller=2").Exits(2).Says("prefill, decode")
}

func TestMotorAdoptsByScaling(t *testing.T) {
	m := setupMotor(t, "multi_deployment")
	m.edit(`"d_instances_num": 1`, `"d_instances_num": 2`)
	m.deployAsScript()
	// Motor's deployer remaps a port in its manifests only.
	m.Kubectl("patch", "service", motorInferService, "--field-manager=kubectl-client-side-apply", "--type=json",
		"-p", fmt.Sprintf(`[{"op": "replace", "path": "/spec/ports/0/nodePort", "value": %d}]`, m.port+1)).Exits(0)
	before := m.workloads()

	m.edit(`"p_instances_num": 1`, `"p_instances_num": 2`)
	m.edit(`"d_instances_num": 2`, `"d_instances_num": 1`)
	m.deploy("--update_instance_num").Exits(3).Says("--adopt").WroteNothing()
	m.deploy("--update_instance_num", "--adopt").Exits(0)
	m.wantWorkloads(before, "+vllm-p1", "-vllm-d1")
	if got := m.Service(motorInferService).Spec.Ports[0].NodePort; got != m.port+1 {
		t.Errorf("the node port is %d, want the running %d", got, m.port+1)
	}
	if got := m.configMap()["engine.sh"]; !strings.Contains(got, m.Namespace+motorfixture.ServiceTime) {
		t.Errorf("SERVICE_ID changed:\n%s", got)
	}
	m.deploy().Exits(0).WroteNothing()

	// The fields are ours now, so a change needs no --force-conflicts.
	before = m.workloads()
	m.edit(`"d_pod_npu_num": 2`, `"d_pod_npu_num": 4`)
	m.deploy().Exits(0)
	m.wantWorkloads(before, "~vllm-d0")
}

func TestMotorAdoptsByUpdatingTheConfig(t *testing.T) {
	m := setupMotor(t, "multi_deployment")
	m.deployAsScript()
	m.Kubectl("rollout", "restart", "deployment/vllm-p0").Exits(0)
	before := m.workloads()

	m.edit(`"INFO"`, `"DEBUG"`)
	m.Write("conf/env.json", strings.Replace(motorfixture.Env, "8", "16", 1))
	m.deploy("--update_config", "--adopt").Exits(3).Says("motor_engine_prefill_env.THREADS changed").WroteNothing()
	m.Write("conf/env.json", motorfixture.Env)
	m.deploy("--update_config", "--adopt").Exits(0)
	m.wantWorkloads(before)
	if got := m.configMap()["user_config.json"]; !strings.Contains(got, `"DEBUG"`) {
		t.Errorf("the pods read:\n%s", got)
	}
	m.MustRun(motorArgs("diff")...)
	m.MustRun("status", m.Namespace).Says("Ready").Omits("Deploying", "0/1")
}

func TestMotorSingleContainer(t *testing.T) {
	m := setupMotor(t, "single_container")
	m.Hold(m.port)
	want := strings.Replace(m.Read("conf/user_config.json"), fmt.Sprint(m.port), fmt.Sprint(m.port+1), 1)
	m.deploy("--on-conflict=auto", "--write-back").Exits(0)
	if got := m.Read("conf/user_config.json"); got != want {
		t.Errorf("--write-back left\n%s\nwant\n%s", got, want)
	}
	before := m.workloads()
	m.MustRun("scale", "--dir", "conf", "decode=2", "--write-back").Says("restarts the one pod")
	m.wantWorkloads(before, "~"+m.Namespace+"-single-container")
	m.deploy().Exits(0).WroteNothing()
}

func TestMotorWithRightsInOneNamespace(t *testing.T) {
	m := setupMotor(t, "multi_deployment")
	editor := m.As(m.Editor())
	m.MustRun(motorArgs("render", "--output-dir", "manifests")...)
	grants, _ := filepath.Glob(filepath.Join(m.Dir, "manifests", "*cluster*"))
	if len(grants) != 2 {
		t.Fatalf("render wrote the cluster-wide objects %q, want two", grants)
	}
	// The user can neither see nor make them, which is not the same as their being there.
	editor.MustRun(motorArgs("deploy", "--dry-run")...).Says("mindie-controller-role-"+m.Namespace, "administrator")
	m.Kubectl("apply", "--validate=false", "-f", grants[0], "-f", grants[1]).Exits(0)

	editor.MustRun(motorArgs("deploy")...)
	editor.MustRun(motorArgs("deploy")...).WroteNothing()
	editor.MustRun("delete", m.Namespace, "--yes")
	m.Kubectl("delete", "-f", grants[0], "-f", grants[1]).Exits(0)
}
