package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

const motorRenamedService = "mindie-motor-coordinator-infer-vllm-0-coordinator"

// motorInstallCRD leaves the CRD in the cluster, for other tests may be using it. It takes the operator's own where that is at hand.
func motorInstallCRD(f *harness.Fixture) {
	f.T.Helper()
	text := []byte(motorfixture.CRD)
	if folder := os.Getenv("MLPLAT_MOTOR_CORPUS"); folder != "" {
		var err error
		text, err = os.ReadFile(filepath.Join(folder, "inferserviceset-crd.yaml"))
		f.Check(err)
	}
	var crd unstructured.Unstructured
	f.Check(yaml.Unmarshal(text, &crd.Object))
	crds := schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	if _, err := f.Dynamic.Resource(crds).Create(f.T.Context(), &crd, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		f.Check(err)
	}
	f.Eventually(func() error {
		_, err := f.Dynamic.Resource(motorfixture.Sets()).Namespace(f.Namespace).List(f.T.Context(), metav1.ListOptions{})
		return err
	})
}

func motorOperator(f *harness.Fixture) motorfixture.Operator {
	return motorfixture.Operator{Client: f.Client, Dynamic: f.Dynamic, Namespace: f.Namespace}
}

// motorOperate runs the plugin while the stand-in operator works, and gives that a last pass afterwards.
func motorOperate(f *harness.Fixture, args ...string) *harness.Result {
	f.T.Helper()
	process := f.Start(args...)
	for tick := time.Tick(200 * time.Millisecond); ; <-tick {
		running := process.Running()
		if err := motorOperator(f).Reconcile(f.T.Context()); !apierrors.IsNotFound(err) {
			f.Check(err)
		}
		if !running {
			return process.Wait()
		}
	}
}

func setupMotorSet(t *testing.T) motorFixture {
	t.Helper()
	m := setupMotor(t, "infer_service_set")
	motorInstallCRD(m.Fixture)
	return m
}

func (m motorFixture) operate(flags ...string) *harness.Result {
	m.T.Helper()
	return motorOperate(m.Fixture, motorArgs("deploy", flags...)...)
}

func (m motorFixture) holdPort(namespace, service string, port int32) {
	m.T.Helper()
	m.Apply(`{apiVersion: v1, kind: Service, metadata: {name: %s, namespace: %s}, spec: {type: NodePort, ports: [{port: 80, nodePort: %d}]}}`,
		service, namespace, port)
}

func TestMotorSetNeedsItsCRD(t *testing.T) {
	m := setupMotor(t, "infer_service_set")
	m.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/apis/mindcluster.huawei.com") {
			http.NotFound(w, r)
		} else {
			cluster.ServeHTTP(w, r)
		}
	}).Run(motorArgs("deploy")...).Exits(3).Says("InferServiceSet", "multi_deployment").WroteNothing()
}

func TestMotorRenamedServicesAreOurs(t *testing.T) {
	m := setupMotorSet(t)
	elsewhere := m.NewNamespace()
	m.holdPort(elsewhere, motorRenamedService, m.port)
	m.holdPort(m.Namespace, "mindie-motor-coordinator-obs-vllm-0-coordinator-old", m.port+3)
	m.holdPort(m.Namespace, "mindie-motor-observability-vllm-12-controller", m.port+6)
	m.deploy().Exits(3).WroteNothing().
		Says(elsewhere+"/"+motorRenamedService, "vllm-0-coordinator-old", "coordinator_infer_node_port", "--on-conflict=auto").
		Omits("vllm-12-controller")

	m.Check(m.Client.CoreV1().Services(m.Namespace).Delete(t.Context(), "mindie-motor-observability-vllm-12-controller", metav1.DeleteOptions{}))
	m.operate("--on-conflict=auto").Exits(0).Says(motorRenamedService)
	if got := m.Service(motorRenamedService).Spec.Ports[0].NodePort; got != m.port+1 {
		t.Errorf("the nested port is %d, want %d", got, m.port+1)
	}
	m.deploy().Exits(0).WroteNothing()

	before := m.workloads()
	m.edit(`"d_instances_num": 1`, `"d_instances_num": 2`)
	m.operate("--update_instance_num").Exits(0)
	motorOperate(m.Fixture, "scale", m.Namespace, "motor.prefill=2").Exits(0)
	m.wantWorkloads(before, "+vllm-0-decode-1", "+vllm-0-prefill-1")
	m.MustRun("status", m.Namespace).Says("Ready", "6/6", fmt.Sprint(m.port+1))
}

func TestMotorSaysWhatTheOperatorWouldIgnore(t *testing.T) {
	m := setupMotorSet(t)
	m.operate().Exits(0)

	m.deploy("--set", "motor_deploy_config.image_name=registry.example/motor:2").Exits(3).WroteNothing().
		Says("the image of role prefill (registry.example/motor:1 to registry.example/motor:2) has no effect", "statefulset/vllm-0-prefill-0")
	m.deploy("--set", fmt.Sprint("motor_deploy_config.coordinator_infer_node_port=", m.port+1)).Exits(3).WroteNothing().
		Says("the ports of Service "+motorRenamedService, "service/"+motorRenamedService)
	m.deploy("--set", "motor_deploy_config.deploy_mode=multi_deployment").Exits(3).WroteNothing().Says("delete the service first")

	m.edit(`"single_d_instance_pod_num": 1`, `"single_d_instance_pod_num": 2`)
	m.deploy().Exits(3).Says("the pods per instance of role decode (1 to 2)").Omits("role prefill")
	m.deploy("--skip-check", "operator", "--nostep").Exits(0).Says("has no effect", "statefulset/vllm-0-decode-0").Omits("restarts its pods")
	m.deploy("--nostep").Exits(0).Says("has not taken effect").WroteNothing()
	// The workload still has the first revision's pods, so going back is no empty change.
	m.MustRun("rollback", m.Namespace, "--dry-run").Omits("no effect")

	m.Check(m.Client.AppsV1().StatefulSets(m.Namespace).Delete(t.Context(), "vllm-0-decode-0", metav1.DeleteOptions{}))
	m.operate().Exits(0).Omits("has not taken effect")
}

func TestMotorAdoptsASet(t *testing.T) {
	m := setupMotorSet(t)
	m.deployAsScript()
	m.Check(motorOperator(m.Fixture).Reconcile(t.Context()))
	before := m.workloads()

	m.edit(`"p_instances_num": 1`, `"p_instances_num": 2`)
	m.operate("--update_instance_num", "--adopt").Exits(0).Omits("effect")
	m.edit(`"INFO"`, `"DEBUG"`)
	if got, want := motorChanges(m.operate("--update_config", "-o", "json")), []string{"updated ConfigMap/motor-config"}; !slices.Equal(got, want) {
		t.Errorf("--update_config made %q, want %q", got, want)
	}
	m.deploy().Exits(0).Omits("effect").WroteNothing()
	m.wantWorkloads(before, "+vllm-0-prefill-1")

	m.MustRun("delete", "--dir", "conf", "--yes")
	if _, err := m.Dynamic.Resource(motorfixture.Sets()).Namespace(m.Namespace).Get(t.Context(), "vllm", metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("after delete, reading the set gives %v", err)
	}
}
