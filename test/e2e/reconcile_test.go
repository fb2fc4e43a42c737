package e2e

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

func expectReplicas(f *harness.Fixture, deployment string, want int32) {
	f.T.Helper()
	if got := *f.Deployment(deployment).Spec.Replicas; got != want {
		f.T.Fatalf("Deployment %s has %d replicas, want %d", deployment, got, want)
	}
}

func TestDeployRestoresAndPrunes(t *testing.T) {
	f := setup(t)
	f.Stack(`
		defaults: {image: registry.example/web:1}
		apps: {api: {}, given-away: {}, web: {env: {OLD: x}}}`)
	f.MustRun("deploy")
	f.Kubectl("delete", "service", "web").Exits(0)
	f.Kubectl("label", "service", "given-away", "app.kubernetes.io/part-of-").Exits(0)
	// Our labels alone do not make it ours.
	f.Apply(`
		apiVersion: v1
		kind: Service
		metadata:
		  name: lookalike
		  labels: {app.kubernetes.io/managed-by: mlplat, app.kubernetes.io/part-of: shop}
		spec: {ports: [{port: 80}]}`)

	f.Stack(`apps: {web: {image: registry.example/web:1}}`)
	f.Run("diff").Exits(1).Says("-        - name: OLD", "live/deployment/api", "Pods that will restart: deployment/web (1 pod)").WroteNothing()
	f.MustRun("deploy").Says("service/web created", "deployment/web updated", "deployment/api deleted")
	expectDeployed(f, "deployment/web", "service/given-away", "service/lookalike", "service/web")
}

func TestAFieldThatSomebodyChangedIsRefusedUntilForced(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: registry.example/web:1, nodeSelector: {kubernetes.io/os: linux}}}`)
	f.MustRun("deploy")

	for manager, edit := range map[string][]string{
		"kubectl-set":   {"set", "image", "deployment/web", "*=registry.example/web:hotfix"},
		"replicas":      {"scale", "deployment/web", "--replicas=2"},
		"kubectl-patch": {"patch", "deployment/web", "-p", `{"spec":{"template":{"spec":{"nodeSelector":{"extra":"x"}}}}}`},
	} {
		f.Kubectl(edit...).Exits(0)
		f.Run("deploy").Exits(3).Says(manager, "--force-conflicts").WroteNothing()
		f.MustRun("deploy", "--force-conflicts", "--wait=false").Says("deployment/web updated")
		f.MustRun("diff")
	}

	// What others only add is theirs to keep.
	f.Kubectl("annotate", "deployment/web", "team=a").Exits(0)
	f.Kubectl("rollout", "restart", "deployment/web").Exits(0)
	f.MustRun("deploy").WroteNothing()
}

func TestAPausedRolloutIsRefusedOnlyIfItIsNeeded(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: registry.example/web:1}}`)
	f.MustRun("deploy")
	f.Kubectl("rollout", "pause", "deployment/web").Exits(0)

	f.Run("deploy", "--set", "apps.web.image=registry.example/web:2").Exits(3).Says("kubectl rollout resume deployment/web").WroteNothing()
	f.MustRun("deploy", "--set", "apps.web.replicas=2", "--wait=false")
}

func TestAdoptReplacesWhatTheOldOwnerSet(t *testing.T) {
	t.Parallel()
	for _, tool := range [][]string{{"apply"}, {"apply", "--server-side"}, {"create"}} {
		t.Run(fmt.Sprint(tool), func(t *testing.T) {
			f := setup(t)
			f.Stack(`apps: {web: {image: registry.example/web:1}}`)
			f.Write("old.yaml", harness.YAML(`
				apiVersion: v1
				kind: Service
				metadata: {name: web}
				spec: {selector: {app: web}, ports: [{name: old, port: 80}]}`))
			f.Kubectl(append(tool, "-f", "old.yaml")...).Exits(0)
			before := f.Service("web")

			f.Run("deploy").Exits(3).Says("Service/web", "--adopt").WroteNothing()
			f.MustRun("deploy", "--adopt").Says("service/web updated (adopted)")
			if after := f.Service("web"); after.UID != before.UID || len(after.Spec.Ports) != 1 || after.Spec.Selector["app"] != "" {
				t.Errorf("adopted as %+v", after.Spec)
			}
			f.MustRun("deploy").WroteNothing()
			f.MustRun("deploy", "--set", "apps.web.port=9000")
		})
	}
}

func TestAdoptReplacesAPortOfTheSameName(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: registry.example/web:1}}`)
	f.Apply(`
		apiVersion: v1
		kind: Service
		metadata: {name: web}
		spec: {ports: [{name: http, port: 80}]}`)

	f.Env("MLPLAT_SKIP_CHECK=quota,ownership").Run("deploy").Exits(2).Says("on the command line").WroteNothing()
	f.MustRun("deploy", "--adopt")
	if ports := f.Service("web").Spec.Ports; len(ports) != 1 || ports[0].Port != 8080 {
		t.Errorf("adopted with ports %+v", ports)
	}
}

func TestReplicasAreLeftToAnyAutoscaler(t *testing.T) {
	f := setup(t)
	f.Stack(`
		defaults: {image: registry.example/web:1, resources: {requests: {cpu: 10m}}}
		apps: {ours: {replicas: 3}, theirs: {replicas: 1}}`)
	f.MustRun("deploy")
	pods := f.Pods("app.kubernetes.io/instance=ours")
	f.Apply(`
		apiVersion: autoscaling/v2
		kind: HorizontalPodAutoscaler
		metadata: {name: theirs}
		spec: {minReplicas: 2, maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: theirs}}`)
	f.Kubectl("scale", "deployment/theirs", "--replicas=2").Exits(0)

	// Simulated pods use half of what they request, so this autoscaler is content with any count.
	f.Stack(`
		defaults: {image: registry.example/web:1, resources: {requests: {cpu: 10m}}}
		apps: {ours: {autoscale: {minReplicas: 1, maxReplicas: 5, cpu: 50}}, theirs: {replicas: 1, image: registry.example/web:2}}`)
	f.MustRun("deploy").Says("horizontalpodautoscaler/ours created")
	expectReplicas(f, "ours", 3)
	expectReplicas(f, "theirs", 2)
	for _, pod := range pods {
		if live, err := f.Client.CoreV1().Pods(f.Namespace).Get(t.Context(), pod.Name, metav1.GetOptions{}); err != nil || live.DeletionTimestamp != nil {
			t.Errorf("turning autoscaling on stopped pod %s: %v", pod.Name, err)
		}
	}
	f.MustRun("deploy").WroteNothing()

	f.Kubectl("scale", "deployment/ours", "--replicas=4").Exits(0)
	f.MustRun("deploy").WroteNothing()
	// Without its autoscaler, the file's count holds again.
	f.MustRun("rollback").Says("horizontalpodautoscaler/ours deleted", "replicas 4 to 3")
}

func TestDependentsAreDeletedFirst(t *testing.T) {
	f := setup(t)
	f.Stack(`
		defaults: {image: registry.example/web:1}
		apps: {a: {needs: [c]}, b: {}, c: {needs: [b]}}`)
	f.MustRun("deploy")

	var order []string
	for _, write := range f.MustRun("delete", "--yes").Writes() {
		if write.Resource == "deployments" {
			order = append(order, write.Name)
		}
	}
	if want := []string{"a", "c", "b"}; !slices.Equal(order, want) {
		t.Errorf("deleted in the order %v, want %v", order, want)
	}
	if pods := f.AllPods(""); len(pods) > 0 {
		t.Errorf("delete returned with %d pods running", len(pods))
	}
}
