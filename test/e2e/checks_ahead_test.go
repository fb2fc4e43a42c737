package e2e

import (
	"errors"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// These tests are about the requests that the checks send before there is a plan.

func refusePodsWith(f *harness.Fixture, text string) {
	checksWebhook(f, func(request *admissionv1.AdmissionRequest) string {
		if request.Kind.Kind == "Pod" && strings.Contains(string(request.Object.Raw), text) {
			return "no pods with " + text
		}
		return ""
	})
}

func TestPodsAreJudgedAsAWebhookRewritesTheirWorkload(t *testing.T) {
	f := setup(t)
	refusePodsWith(f, "mirror/")
	f.Stack(`apps: {web: {image: "web:1"}}`)
	checksPass(t, f.Runner, "--dry-run").are()
	mirrorImages(f)
	checksRefuse(t, f.Runner).are("error admission").one("would refuse the pods", "no pods with mirror/")
}

func TestPodsAreJudgedWithWhatAWebhookAddsToTheirWorkload(t *testing.T) {
	f := setup(t)
	refusePodsWith(f, "injected")
	const rule = `{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}`
	f.Webhook("Mutating", rule, func(*admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		patch := `[{"op": "add", "path": "/spec/template/spec/containers/-", "value": {"name": "injected", "image": "sidecar"}}]`
		return admissionv1.AdmissionResponse{Allowed: true, Patch: []byte(patch), PatchType: new(admissionv1.PatchTypeJSONPatch)}
	})
	f.Eventually(func() error {
		if probe := f.Kubectl("create", "deployment", "probe", "--image=probe", "--dry-run=server", "-o", "yaml"); !strings.Contains(probe.Stdout, "injected") {
			return errors.New("the webhook is not in force yet")
		}
		return nil
	})
	f.Stack(`apps: {web: {image: "web:1"}}`)
	checksRefuse(t, f.Runner).are("error admission").one("would refuse the pods", "no pods with injected")
}

func TestASkippedCheckAsksNothingAhead(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	asked := func(flags ...string) map[string]bool {
		resources := map[string]bool{}
		for _, request := range f.MustRun(append([]string{"deploy", "--dry-run"}, flags...)...).Requests() {
			resources[request.Resource] = true
		}
		return resources
	}
	with, without := asked(), asked("--skip-check=capacity,quota,rbac")
	for _, resource := range []string{"nodes", "resourcequotas", "selfsubjectrulesreviews"} {
		if !with[resource] || without[resource] {
			t.Errorf("asked for %s: %t with its check, and %t without", resource, with[resource], without[resource])
		}
	}
}

func TestDiffDoesNotAskWhoTheUserIs(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	for _, request := range f.Run("diff").Exits(1).Requests() {
		if request.Resource == "selfsubjectreviews" {
			t.Errorf("diff sent %v", request)
		}
	}
}
