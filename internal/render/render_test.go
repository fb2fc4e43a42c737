package render_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/render"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
	"github.com/mlplat/kubectl-mlplat/test/stackfixture"
)

const twoServers = `apiVersion: mlplat/v1
name: shop
namespace: team-a
models:
  iris: {image: iris:1, version: v1}
apps:
  web: {image: web:1, needs: [iris]}
`

func renderServers(memory bundle.Memory, assignments ...string) (*bundle.Bundle, error) {
	cfg, err := stack.Parse([]document.File{{Name: "a.yaml", Data: []byte(twoServers)}}, assignments)
	if err != nil {
		return nil, err
	}
	return cfg.Render(memory)
}

// serverObject renders twoServers with the assignments, and returns the object of that type and name.
func serverObject[T any](t *testing.T, name string, assignments ...string) *T {
	t.Helper()
	rendered, err := renderServers(bundle.Memory{}, assignments...)
	if err != nil {
		t.Fatal(err)
	}
	return objectIn[T](t, rendered, name)
}

func TestVersionRollsPodsButIsInNoSelector(t *testing.T) {
	const change = "models.iris.version=v2"
	before, after := serverObject[appsv1.Deployment](t, "iris-inference"), serverObject[appsv1.Deployment](t, "iris-inference", change)
	if after.Spec.Template.Labels[bundle.LabelVersion] != "v2" {
		t.Errorf("the pods' labels are %v", after.Spec.Template.Labels)
	}
	for _, selector := range []map[string]string{after.Spec.Selector.MatchLabels, serverObject[corev1.Service](t, "iris-svc", change).Spec.Selector} {
		if diff := cmp.Diff(before.Spec.Selector.MatchLabels, selector); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOtherChangesRestartNoPod(t *testing.T) {
	before := serverObject[appsv1.Deployment](t, "web").Spec.Template
	for _, change := range []string{
		"apps.web.replicas=5", "apps.web.nodePort=30080", "apps.web.autoscale.maxReplicas=3", "apps.web.strategy.type=Recreate",
		"apps.web.needs=[iris, iris]", "models.iris.version=v2", "models.iris.nodePort=auto", "apps.api.image=api:1", "checks.quota=warning",
	} {
		if diff := cmp.Diff(before, serverObject[appsv1.Deployment](t, "web", change).Spec.Template); diff != "" {
			t.Errorf("%s changes the pods:\n%s", change, diff)
		}
	}
}

func TestStrategy(t *testing.T) {
	for settings, want := range map[string]string{
		"{}":                "25% 0",
		"{accelerators: 0}": "25% 0",
		"{accelerators: 1}": "0 1",
		"{resources: {requests: {amd.com/gpu: 1}}}":                                                             "0 1",
		"{strategy: {rollingUpdate: {maxSurge: 0}}}":                                                            "0 1",
		"{accelerators: 1, strategy: {rollingUpdate: {maxSurge: 1}}}":                                           "1 0",
		"{accelerators: 1, strategy: {rollingUpdate: {maxUnavailable: 0}}}":                                     "25% 0",
		"{accelerators: 1, strategy: {rollingUpdate: {maxUnavailable: 2}}}":                                     "0 2",
		"{podTemplate: {spec: {initContainers: [{name: a, image: a, resources: {limits: {amd.com/gpu: 1}}}]}}}": "0 1",
	} {
		rolling := serverObject[appsv1.Deployment](t, "web", "apps.web="+settings).Spec.Strategy.RollingUpdate
		if got := fmt.Sprint(rolling.MaxSurge, rolling.MaxUnavailable); got != want {
			t.Errorf("%s gives maxSurge and maxUnavailable %s, want %s", settings, got, want)
		}
	}
}

func TestAutoscaleOwnsTheReplicas(t *testing.T) {
	const settings = "apps.web={replicas: 2, autoscale: {maxReplicas: 6}}"
	if replicas := serverObject[appsv1.Deployment](t, "web", settings).Spec.Replicas; replicas != nil {
		t.Errorf("the Deployment asks for %d replicas", *replicas)
	}
	spec := serverObject[autoscalingv2.HorizontalPodAutoscaler](t, "web", settings).Spec
	if spec.ScaleTargetRef.Name != "web" || *spec.MinReplicas != 2 || spec.MaxReplicas != 6 || *spec.Metrics[0].Resource.Target.AverageUtilization != 80 {
		t.Errorf("the autoscaler is %v", &spec)
	}
}

func TestNodePortsFollowMemory(t *testing.T) {
	remapped := bundle.Memory{Ports: bundle.Assignments{"apps.web.nodePort": {Requested: 30080, Number: 30081}}}
	for typed, want := range map[string]int32{"30080": 30081, "auto": 30081, "30090": 30090} {
		rendered, err := renderServers(remapped, "apps.web.nodePort="+typed)
		if err != nil {
			t.Fatal(err)
		}
		service, err := bundle.As[corev1.Service](rendered.Objects[2].Manifest)
		if err != nil {
			t.Fatal(err)
		}
		if rendered.Ports[0].Number != want || service.Spec.Ports[0].NodePort != want {
			t.Errorf("nodePort %s gives %+v and %+v, want %d", typed, rendered.Ports, service.Spec.Ports, want)
		}
	}
}

func TestDeadlineOutlastsTheStartupProbe(t *testing.T) {
	deployment := serverObject[appsv1.Deployment](t, "iris-inference", "models.iris.startupProbe={periodSeconds: 10, failureThreshold: 360}")
	if got := time.Duration(*deployment.Spec.ProgressDeadlineSeconds) * time.Second; got != time.Hour+render.PullAllowance {
		t.Errorf("the progress deadline is %v", got)
	}
}

func TestPodTemplateHasTheLastWord(t *testing.T) {
	spec := serverObject[appsv1.Deployment](t, "iris-inference",
		"defaults.podTemplate.spec={priorityClassName: low, runtimeClassName: nvidia}",
		`models.iris.podTemplate.spec={priorityClassName: high, enableServiceLinks: true, containers: [
			{livenessProbe: null, securityContext: {privileged: true}, env: [{name: PORT, $patch: delete}, {name: A, value: 1.10}]}]}`,
	).Spec.Template.Spec
	main := spec.Containers[0]
	if spec.PriorityClassName != "high" || *spec.RuntimeClassName != "nvidia" || !*spec.EnableServiceLinks ||
		main.LivenessProbe != nil || main.SecurityContext.AllowPrivilegeEscalation != nil {
		t.Errorf("the pod is %v", &spec)
	}
	want := []corev1.EnvVar{
		{Name: "MODEL_DIR", Value: "/models"}, {Name: "MODEL_VERSION", Value: "v1"}, {Name: "A", Value: "1.10"},
		{Name: "NVIDIA_VISIBLE_DEVICES", Value: "void"},
	}
	if diff := cmp.Diff(want, main.Env); diff != "" {
		t.Error(diff)
	}
}

func TestFaultsThatShowOnlyInTheObjects(t *testing.T) {
	for assignment, want := range map[string]string{
		"apps.iris-svc.image=a":                                   "Service/iris-svc is also made by a.yaml:5: models.iris",
		"models.iris.mounts=[{mountPath: /models/, claim: a}]":    "mounts[0].mountPath: something else is already mounted at /models/",
		"apps.web.readinessProbe.httpGet.port=admin":              `readinessProbe: container web has no port named "admin"`,
		"apps.web={port: 0, livenessProbe: {periodSeconds: 1}}":   "livenessProbe: needs one of httpGet",
		"apps.web.podTemplate.spec.containers=[{name: main}]":     `container "main" has no image`,
		"apps.web.podTemplate.spec.containers=[{$patch: delete}]": "podTemplate: ",
		"apps.web.podTemplate.spec=null":                          "removes the main container",
		"apps.web.podTemplate.metadata.labels=null":               "changes the label app.kubernetes.io/",

		"apps.web.podTemplate.spec={volumes: [{name: a}], containers: [{env: [{value: hunter2}]}]}": `a list item lacks "name"`,
	} {
		_, err := renderServers(bundle.Memory{}, assignment)
		if exit.CodeOf(err) != exit.Usage || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want %q", assignment, err, want)
		}
	}
}

func FuzzLiteralReachesTheContainer(f *testing.F) {
	for _, seed := range []string{"", "$", "$$", "$$$", "$(A)", "$$(A)", "$$$(A)$", "${A} $A $(", "pa$$w0rd$(x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := stackfixture.KubeletExpand(render.Literal(text)); got != text {
			t.Errorf("%q arrives as %q", text, got)
		}
	})
}

// FuzzRender requires that whatever loads either renders or is refused with its cause.
func FuzzRender(f *testing.F) {
	for _, path := range goldenStacks(f) {
		file, err := document.ReadFile(path, "")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(file.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		cfg, err := stack.Parse([]document.File{{Name: "a.yaml", Data: data}}, nil)
		if err != nil {
			return
		}
		if _, err := cfg.Render(bundle.Memory{}); err != nil && exit.CodeOf(err) != exit.Usage {
			t.Fatal(err)
		}
	})
}
