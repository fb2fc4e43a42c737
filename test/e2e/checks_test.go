package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// checked is a run and its findings.
type checked struct {
	t        *testing.T
	result   *harness.Result
	findings []finding.Finding
}

func checkedRun(t *testing.T, runner harness.Runner, code int, args ...string) checked {
	t.Helper()
	result := runner.Run(append(args, "-o", "json")...).Exits(code)
	var output struct{ Findings []finding.Finding }
	result.JSON(&output)
	// A test that names the checks to skip replaces the harness's list, and stays offline.
	output.Findings = slices.DeleteFunc(output.Findings, func(f finding.Finding) bool { return strings.Contains(f.Message, "--offline") })
	for _, f := range output.Findings {
		t.Logf("%s [%s] %s\n  fix: %s", f.Severity, f.Check, f.Message, f.Fix)
		if f.Message == "" || f.Fix == "" {
			t.Errorf("a finding lacks its cause or its fix: %+v", f)
		}
	}
	return checked{t: t, result: result, findings: output.Findings}
}

// checksRefuse asserts that a deploy is refused and tries no write.
func checksRefuse(t *testing.T, runner harness.Runner, flags ...string) checked {
	t.Helper()
	c := checkedRun(t, runner, 3, append([]string{"deploy"}, flags...)...)
	c.result.WroteNothing()
	return c
}

// checksPass asserts that a deploy succeeds. Unless a flag says otherwise it waits, so the cluster confirms the verdict.
func checksPass(t *testing.T, runner harness.Runner, flags ...string) checked {
	t.Helper()
	return checkedRun(t, runner, 0, append([]string{"deploy"}, flags...)...)
}

// are asserts the whole list of findings, each as "severity check".
func (c checked) are(want ...string) checked {
	c.t.Helper()
	var got []string
	for _, f := range c.findings {
		got = append(got, fmt.Sprint(f.Severity, " ", f.Check))
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("the findings are %q, want %q\n%s", got, want, c.result)
	}
	return c
}

// one asserts that a single finding has all the texts in its place, message and fix.
func (c checked) one(texts ...string) checked {
	c.t.Helper()
	for _, f := range c.findings {
		whole := fmt.Sprint(f.Origin, "\n", f.Message, "\n", f.Fix)
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(whole, text) }) {
			return c
		}
	}
	c.t.Errorf("no finding has all of %q\n%s", texts, c.result)
	return c
}

// checksAwaitAdmission waits until a new policy has reached the server's cache, and so refuses a pod with these limits.
func checksAwaitAdmission(f *harness.Fixture, refusal string, limits corev1.ResourceList) {
	f.T.Helper()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "probe"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "probe", Resources: corev1.ResourceRequirements{Limits: limits}}}},
	}
	f.Eventually(func() error {
		_, err := f.Client.CoreV1().Pods(f.Namespace).Create(f.T.Context(), pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil || !strings.Contains(err.Error(), refusal) {
			return errors.Join(fmt.Errorf("a pod is not yet refused for %q", refusal), err)
		}
		return nil
	})
}

func TestChecksListEveryFindingInOneRun(t *testing.T) {
	f := setup(t)
	port := f.Port()
	holder := f.Hold(port)
	f.Node(simulator.Node{CPU: "4"})
	checksQuota(f, "{limits.memory: 1Gi}")
	f.Apply(`{apiVersion: v1, kind: Service, metadata: {name: api}, spec: {ports: [{port: 80}]}}`)
	f.Stack(`
		defaults: {%s, resources: {limits: {memory: 512Mi}}}
		apps:
		  web: {image: web, nodePort: %d}
		  api: {image: api, env: {TOKEN: {secret: auth, key: token}}}
		  big: {image: big, resources: {requests: {cpu: 5}}}`, f.OnOwnNodes(), port)

	want := []string{"error nodeport", "error ownership", "error quota", "error references", "error capacity"}
	checksRefuse(t, f.Runner).are(want...).
		one("mlplat.yaml:5", holder, fmt.Sprintf("port %d is free", port+1), "apps.web.nodePort", "--on-conflict=auto").
		one("mlplat.yaml:6", "Secret auth").
		one("mlplat.yaml:7", "Deployment/big")
	checksRefuse(t, f.Runner, "--dry-run").are(want...)
	checksRefuse(t, f.Runner, "--skip-check", "quota", "--skip-check", "capacity", "--set", "checks.references=warning").
		are("error nodeport", "error ownership", "warning references")
}

func TestChecksOfPortsForAUserOfOneNamespace(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Hold(port)
	editor := f.As(f.Editor())

	f.Stack(`apps: {web: {image: web, nodePort: %d}}`, port)
	checksRefuse(t, editor).are("error nodeport", "unknown capacity").one("a Service that you cannot see", fmt.Sprintf("port %d is free", port+1))
	f.Stack(`apps: {web: {image: web, nodePort: %d}}`, port+1)
	checksRefuse(t, editor, "--node-port-range", fmt.Sprintf("%d-%d", port+2, port+9)).
		are("error nodeport", "unknown capacity").one("outside the range", "--node-port-range")
	checksPass(t, editor, "--node-port-range", fmt.Sprintf("%d-%d", port+1, port+9)).are("unknown capacity").one("you may not list Nodes")
}

func TestChecksOfAMissingNamespace(t *testing.T) {
	f := setup(t)
	absent := f.AbsentNamespace()
	f.Stack(`
		namespace: %s
		apps: {web: {image: web}}`, absent)
	checksRefuse(t, f.Runner).are("error namespace").one(absent, "--create-namespace")
	checksRefuse(t, f.As(f.NewUser().Bind("", "edit")), "--create-namespace").
		are("error rbac", "unknown admission", "unknown capacity").one("you may not create namespaces")

	f.Write("invalid.yaml", "apps: {web: {podTemplate: {spec: {dnsPolicy: Sometimes}}}}")
	checksRefuse(t, f.Runner, "--create-namespace", "-f", "mlplat.yaml", "-f", "invalid.yaml").are("error admission", "unknown admission").one("dnsPolicy")
	checksPass(t, f.Runner, "--create-namespace").are("unknown admission")
}

func TestChecksOfATerminatingNamespace(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: web}}`)
	const blocker = `{apiVersion: v1, kind: ConfigMap, metadata: {name: blocker, finalizers: [%s]}}`
	f.Apply(blocker, "example.com/hold")
	defer f.Apply(blocker, "")
	f.Check(f.Client.CoreV1().Namespaces().Delete(t.Context(), f.Namespace, metav1.DeleteOptions{}))
	checksAwaitAdmission(f, "being terminated", nil)
	checksRefuse(t, f.Runner, "--create-namespace").are("error namespace").one("is terminating")
}

func TestChecksOfOwnership(t *testing.T) {
	f := setup(t)
	f.Apply(`
		apiVersion: v1
		kind: Service
		metadata: {name: web, annotations: {meta.helm.sh/release-name: storefront}}
		spec: {ports: [{name: http, port: 8080}]}`)
	f.Stack(`apps: {web: {image: "web:1"}}`)
	checksRefuse(t, f.Runner).are("error ownership").one("Service/web", "Helm release storefront", "--adopt")
	checksPass(t, f.Runner, "--adopt").are()

	f.Kubectl("annotate", "deployment/web", "note=harmless").Exits(0)
	checksPass(t, f.Runner, "--dry-run", "--set", "apps.web.replicas=2").are()
	f.Kubectl("set", "image", "deployment/web", "*=web:hotfix").Exits(0)
	checksRefuse(t, f.Runner).are("error ownership").one("kubectl-set", ".image", "--force-conflicts")
	checksPass(t, f.Runner, "--force-conflicts").are()
}

func TestChecksOfSchedulersAndQueues(t *testing.T) {
	f := setup(t)
	scheduler := f.UniqueName("scheduler")
	f.Stack(`
		apps:
		  web: {image: web, podTemplate: {spec: {schedulerName: %s}}}
		  api: {image: api, labels: {kueue.x-k8s.io/queue-name: research}}`, scheduler)
	checksPass(t, f.Runner, "--dry-run").are("warning scheduler", "warning scheduler").
		one("Deployment/web", "no sign of scheduler "+scheduler).one("Deployment/api", "no sign of Kueue")

	f.Apply(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s}}`, scheduler)
	checksPass(t, f.Runner, "--dry-run").are("warning scheduler").one("Kueue")
	checksPass(t, f.As(f.Editor()), "--dry-run", "--skip-check", "capacity").are("warning scheduler", "unknown scheduler")

	withQueue := func(name string) harness.Runner {
		return f.Through(func(w http.ResponseWriter, r *http.Request, cluster http.Handler) {
			switch r.URL.Path {
			case "/apis/kueue.x-k8s.io":
				fmt.Fprint(w, `{"preferredVersion": {"version": "v1beta2"}}`)
			case "/apis/kueue.x-k8s.io/v1beta2/namespaces/" + f.Namespace + "/localqueues/" + name:
				fmt.Fprint(w, `{}`)
			default:
				cluster.ServeHTTP(w, r)
			}
		})
	}
	checksPass(t, withQueue("production"), "--dry-run").are("warning scheduler").one("Kueue has no queue research")
	checksPass(t, withQueue("research"), "--dry-run").are()
}

func TestChecksReadOnlyWhatThePlanNeeds(t *testing.T) {
	f := setup(t)
	stack := "apps:\n"
	for i := range 8 {
		stack += fmt.Sprintf("  app%d: {image: app, env: {TOKEN: {secret: auth, key: token}}}\n", i)
	}
	f.Stack("%s", stack)
	f.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: auth}, stringData: {token: x}}`)
	count := func(c checked, uri string) int {
		n := 0
		for _, request := range c.result.Requests() {
			if strings.Contains(request.URI, uri) {
				n++
			}
		}
		return n
	}
	install := checksPass(t, f.Runner, "--wait=false")
	for uri, want := range map[string]int{
		"/pods?dryRun": 1, "/secrets/auth": 1, "/selfsubjectrulesreviews": 1, "/selfsubjectaccessreviews": 0,
		"/limitranges": 0, "/storageclasses": 0, "/persistentvolume": 0, "/version": 0,
	} {
		if got := count(install, uri); got != want {
			t.Errorf("an install made %d requests for %s, want %d", got, uri, want)
		}
	}
	unchanged := checksPass(t, f.Runner, "--wait=false")
	for _, uri := range []string{"dryRun", "/secrets/auth", "/selfsubject", "/nodes", "/resourcequotas"} {
		if got := count(unchanged, uri); got != 0 {
			t.Errorf("an unchanged deploy made %d requests for %s", got, uri)
		}
	}
}

func checksErrorOf(result *harness.Result) error {
	if result.Code != 0 {
		return errors.New(result.String())
	}
	return nil
}
