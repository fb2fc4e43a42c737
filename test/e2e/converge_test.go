package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/mlplat/kubectl-mlplat/internal/status"
	"github.com/mlplat/kubectl-mlplat/test/harness"
)

func TestARemovedServiceAccountIsRemoved(t *testing.T) {
	f := setup(t)
	f.Apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: powerful}}")
	f.Stack(`apps: {web: {image: w}}`)
	for range 2 {
		f.MustRun("deploy", "--set", "apps.web.serviceAccount=powerful")
		f.Run("diff").Exits(1).Says("-      serviceAccountName: powerful")
		f.MustRun("deploy").Says("restarts its pods")
		if account := f.Deployment("web").Spec.Template.Spec.ServiceAccountName; account != "" {
			t.Fatalf("the pods still run as %s", account)
		}
		f.MustRun("deploy").WroteNothing()
	}
}

func TestARouterCanStopUsingItsOwnAccount(t *testing.T) {
	f := setup(t)
	f.Stack(`llms: {q: {model: m, prefill: {}, decode: {}}}`)
	f.MustRun("deploy")
	f.MustRun("deploy", "--set", "llms.q.router.discovery=static").Says("serviceaccount/q-router deleted")
}

func TestDroppingAnAutoscalerConvergesAfterAFailure(t *testing.T) {
	f := setup(t)
	const stack = `
		defaults: {resources: {requests: {cpu: 10m}}}
		apps: {api: {image: %q}, web: {image: %q, needs: [api], %s}}`
	f.Stack(stack, "api:1", "web:1", "autoscale: {minReplicas: 1, maxReplicas: 5, cpu: 50}")
	f.MustRun("deploy")
	f.Kubectl("patch", "deployment/web", "--field-manager=kube-controller-manager", "--subresource=scale", "--type=merge", "-p", `{"spec":{"replicas":3}}`).Exits(0)

	f.Stack(stack, "api:missing", "web:2", "replicas: 2")
	f.Run("deploy", "--timeout=2s").Exits(4).Says("horizontalpodautoscaler/web not deleted")
	f.Stack(stack, "api:2", "web:2", "replicas: 2")
	f.MustRun("deploy").Says("horizontalpodautoscaler/web deleted")
	expectReplicas(f, "web", 2)
}

// mirrorImages has a webhook put "mirror/" before the image of each Deployment in the test's namespace.
func mirrorImages(f *harness.Fixture) {
	const rule = `{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}`
	f.Webhook("Mutating", rule, func(request *admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		var deployment appsv1.Deployment
		if err := json.Unmarshal(request.Object.Raw, &deployment); err != nil {
			f.T.Errorf("decoding the Deployment under review: %v", err)
			return admissionv1.AdmissionResponse{}
		}
		image := "mirror/" + strings.TrimPrefix(deployment.Spec.Template.Spec.Containers[0].Image, "mirror/")
		patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": %q}]`, image)
		return admissionv1.AdmissionResponse{Allowed: true, Patch: patch, PatchType: new(admissionv1.PatchTypeJSONPatch)}
	})
	f.Eventually(func() error {
		if probe := f.Kubectl("create", "deployment", "probe", "--image=probe", "--dry-run=server", "-o", "yaml"); !strings.Contains(probe.Stdout, "mirror/") {
			return errors.New("the webhook is not in force yet")
		}
		return nil
	})
}

func TestWhatAWebhookRewritesIsNoDrift(t *testing.T) {
	f := setup(t)
	mirrorImages(f)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	f.MustRun("deploy", "--wait=false")
	f.Kubectl("rollout", "status", "deployment/web").Exits(0)
	driftingFields := func() string {
		var report status.Report
		f.MustRun("status", "-o", "json").JSON(&report)
		return fmt.Sprint(report.Drift)
	}

	f.Run("diff").Exits(0)
	if drift := driftingFields(); drift != "[]" {
		t.Errorf("status shows the drift %s", drift)
	}
	f.Run("deploy", "--set", "apps.web.image=web:missing", "--rollback-on-failure", "--timeout=2s").Exits(4).Says("Rolled back to revision 1")

	f.Kubectl("scale", "deployment/web", "--replicas=2").Exits(0)
	if drift := driftingFields(); drift != "[{Deployment web changed [spec.replicas]}]" {
		t.Errorf("after a change by hand, status shows the drift %s", drift)
	}
}

func TestTheOldestRecordMakesRoomUnderAQuota(t *testing.T) {
	f := setup(t)
	checksQuota(f, "{secrets: 3}")
	f.Stack(`apps: {web: {image: "web:1"}}`)
	f.MustRun("deploy")
	f.MustRun("deploy", "--set", "apps.web.image=web:2")

	f.Run("deploy", "--set", "apps.web.image=web:missing", "--rollback-on-failure", "--timeout=2s").Exits(4).
		Says("Removed revision 1", "Rolled back to revision 2")
	expectImage(f, "web", "web:2")
	f.MustRun("scale", harness.Release, "web=0").Says("Removed revision 2")
}

func TestRollbackOnFailureLeavesWhatAGuardProtects(t *testing.T) {
	f := setup(t)
	f.Stack(`
		kafka: {events: {brokers: 1, quorum: 1, minReadySeconds: 0, topics: {orders: {partitions: 1}}}}
		apps: {web: {image: "web:1", needs: [events]}}`)
	f.MustRun("deploy")

	f.Run("deploy", "--set", "kafka.events.brokers=2", "--set", "kafka.events.topics.orders.partitions=3",
		"--set", "apps.web.image=web:crash", "--rollback-on-failure").Exits(4).
		Says("Rolled back to revision 1", "Component events stays as revision 2 has it")
	expectImage(f, "web", "web:1")
	f.Run("deploy", "--set", "kafka.events.brokers=2").Exits(3).Says("topic orders has 3 partitions")
	// The record has the brokers too, or scaling anything else would try to remove one.
	f.MustRun("scale", harness.Release, "web=2")
	if brokers := *f.StatefulSet("events-broker").Spec.Replicas; brokers != 2 {
		t.Errorf("%d brokers are left, want 2", brokers)
	}
}

func TestObjectsThatLostTheirRecordAreReported(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: w}}`)
	f.MustRun("deploy")
	f.MustRun("deploy", "--set", "apps.extra.image=e")
	f.Kubectl("delete", "secret", "mlplat.shop.v2").Exits(0)

	const command = "deployment/extra service/extra"
	f.MustRun("deploy").Says("in none of its records", command)
	f.MustRun("status").Says("unrecorded")
	f.MustRun("delete", "--yes").Says(command)
	f.Run("delete", "--yes").Says(command)
	expectDeployed(f, "deployment/extra", "service/extra")
}

func TestDeleteListsWhatTheUserCannotRemove(t *testing.T) {
	f := setup(t)
	f.Stack(`llms: {q: {model: m, prefill: {}, decode: {}}}`)
	f.MustRun("deploy")
	f.As(f.Editor()).MustRun("delete", "--yes").Says("left in the cluster", "rolebinding/q-router role/q-router")
}

func TestWriteBackEditsNothingWhenConsentIsRefused(t *testing.T) {
	f := setup(t)
	kafkaStack(f, "brokers: 1, quorum: 1")
	f.MustRun("deploy")
	port := f.Port()
	f.Hold(port)
	f.Stack(`apps: {web: {image: w, nodePort: %d}}`, port)
	before := f.Read("mlplat.yaml")

	f.Run("deploy", "--on-conflict=auto", "--write-back").Exits(3).Says("Nothing was changed").WroteNothing()
	if after := f.Read("mlplat.yaml"); after != before {
		t.Errorf("the file was edited:\n%s", after)
	}
}
