package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// checksWebhook has deny judge what is written in the test's namespace. It returns a reason, or nothing to admit.
func checksWebhook(f *harness.Fixture, deny func(*admissionv1.AdmissionRequest) string) {
	const rule = `{apiGroups: ["", apps], apiVersions: [v1], operations: [CREATE], resources: [deployments, pods, secrets]}`
	f.Webhook("Validating", rule, func(request *admissionv1.AdmissionRequest) admissionv1.AdmissionResponse {
		reason := deny(request)
		if request.Kind.Kind == "Pod" && request.Name == "probe" {
			reason = "the webhook is in force"
		}
		return admissionv1.AdmissionResponse{Allowed: reason == "", Result: &metav1.Status{Message: reason}}
	})
	checksAwaitAdmission(f, "the webhook is in force", nil)
}

func TestAdmissionByAWebhook(t *testing.T) {
	f := setup(t)
	checksWebhook(f, func(request *admissionv1.AdmissionRequest) string {
		object := string(request.Object.Raw)
		switch kind := request.Kind.Kind; {
		case strings.Contains(object, "web:latest"):
			return "the tag latest is not allowed"
		case kind == "Pod" && strings.Contains(object, "web:unsigned"):
			return "the image is not signed"
		case kind == "Pod" && !strings.Contains(object, "ownerReferences"):
			return "bare pods are not allowed"
		case kind == "Secret" && strings.Contains(request.Name, "secretive"):
			return "no such Secrets: " + object
		}
		return ""
	})
	f.Stack(`apps: {web: {image: "web:1"}}`)
	checksRefuse(t, f.Runner, "--set", "apps.web.image=web:latest").are("error admission").one("Deployment/web", "the tag latest is not allowed")
	checksRefuse(t, f.Runner, "--set", "apps.web.image=web:unsigned").are("error admission").one("would refuse the pods", "not signed")
	checksRefuse(t, f.Runner, "--set", "name=secretive").are("error admission").one("the release's record", "[redacted]")
	checksPass(t, f.Runner).are()
}

func TestAdmissionByPodSecurity(t *testing.T) {
	f := setup(t)
	f.Kubectl("label", "namespace", f.Namespace, "pod-security.kubernetes.io/enforce=restricted").Exits(0)
	checksAwaitAdmission(f, "violates PodSecurity", nil)
	// The missing account would stop a pod first, and hide the policy.
	f.Stack(`apps: {web: {image: web, serviceAccount: robot}}`)
	checksRefuse(t, f.Runner).are("error admission", "error references").one("PodSecurity", "runAsNonRoot", "podTemplate")

	f.Stack(`
		apps:
		  web:
		    image: web
		    podTemplate: {spec: {securityContext: {runAsNonRoot: true}, containers: [{securityContext: {capabilities: {drop: [ALL]}}}]}}`)
	checksPass(t, f.Runner).are()
}

func TestAdmissionByALimitRange(t *testing.T) {
	f := setup(t)
	f.Apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: range}, spec: {limits: [{type: Container, max: {cpu: 2}, default: {cpu: 1}}]}}`)
	checksAwaitAdmission(f, "maximum cpu usage", corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("3")})
	f.Stack(`apps: {web: {image: web, resources: {requests: {cpu: 1500m}}}}`)
	checksRefuse(t, f.Runner).are("error admission").one("the default from the namespace's LimitRange is too low")
	checksRefuse(t, f.Runner, "--set", "apps.web.resources.limits.cpu=2001m").are("error admission").one("maximum cpu usage", "LimitRange")
	checksPass(t, f.Runner, "--set", "apps.web.resources.limits.cpu=2").are()
}

func TestAdmissionOfAMisspeltField(t *testing.T) {
	f := setup(t)
	f.Stack(`objects: [{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: closed}, spec: {podSelector: {}, ingres: []}}]`)
	checksRefuse(t, f.Runner).are("error admission").one("NetworkPolicy/closed", "ingres")
}

func TestAdmissionOfAnImmutableField(t *testing.T) {
	f := setup(t)
	f.Apply(`
		apiVersion: apps/v1
		kind: Deployment
		metadata: {name: web}
		spec:
		  replicas: 0
		  selector: {matchLabels: {app: old}}
		  template: {metadata: {labels: {app: old}}, spec: {containers: [{name: web, image: old}]}}`)
	f.Stack(`apps: {web: {image: web}}`)
	checksRefuse(t, f.Runner).are("error ownership")
	checksPass(t, f.Runner, "--adopt", "--dry-run").are()

	f.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: fixed}, immutable: true, data: {a: old}}`)
	f.Stack(`objects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: fixed}, immutable: true, data: {a: new}}]`)
	checksRefuse(t, f.Runner, "--adopt").are("error admission").one("immutable", "delete the object")
}

func TestAdmissionOfAFeatureThatNeedsANewerCluster(t *testing.T) {
	f := setup(t)
	running := func(version string) harness.Runner {
		return f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
			if r.URL.Path != "/version" {
				cluster.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"gitVersion": %q}`, version)
		})
	}
	f.Stack(`llms: {qwen: {model: Qwen/Qwen3-32B, pods: 2, accelerators: 8}}`)
	checksRefuse(t, running("v1.27.16-eks-a18cd3a")).are("error admission").one("pod-index needs Kubernetes 1.28", "runs 1.27.16", "router.discovery: static")
	checksPass(t, running("v1.28.0"), "--dry-run").are()
}

func TestAChecksFailedReadIsUnknown(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: web, envFrom: [{secretRef: {name: auth}}]}}`)
	failing := f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/secrets/auth") || strings.HasSuffix(r.URL.Path, "/resourcequotas") {
			harness.Refuse(w, http.StatusBadRequest, "the gateway does not pass this on")
			return
		}
		cluster.ServeHTTP(w, r)
	})
	checksPass(t, failing, "--dry-run").are("unknown quota", "unknown references").one("the gateway does not pass this on")
}
