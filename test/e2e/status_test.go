package e2e

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

// statusReport spells out the JSON that scripts depend on.
type statusReport struct {
	Release, Namespace, Phase string
	Revision                  int
	Components                []struct {
		Name, Kind, Phase, Endpoint, Message, LastUpdated string
		Ready, Desired                                    int
		NodePorts                                         []int32
	}
	Drift []statusDrift
}

type statusDrift struct {
	Kind, Name, State string
	Fields            []string
}

func TestStatusReportsPhasesAndDrift(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Stack(`
		apps:
		  web: {image: web, replicas: 2, nodePort: %d, env: {MODE: fast}}
		  worker: {image: worker, port: 0, nodeSelector: {kubernetes.io/os: linux}}`, port)
	f.Run("status").Exits(1).Says("there is no release shop")
	f.MustRun("deploy")
	elsewhere := f.As(f.Editor()).In(t.TempDir())
	read := func() (report statusReport) {
		elsewhere.MustRun("status", "shop", "-o", "json").WroteNothing().JSON(&report)
		return report
	}

	report := read()
	if web := report.Components[0]; report.Release != "shop" || report.Namespace != f.Namespace || report.Revision != 1 || len(report.Drift) > 0 ||
		web.Name != "web" || web.Kind != "app" || web.Phase != "Ready" || web.Ready != 2 || web.Desired != 2 || web.LastUpdated == "" ||
		web.Endpoint != "web."+f.Namespace+".svc:8080" || !slices.Equal(web.NodePorts, []int32{port}) {
		t.Errorf("after a deploy: %+v", report)
	}
	elsewhere.MustRun("status", "shop", "-o", "yaml").Says("phase: Ready")

	pod := f.Pods("app.kubernetes.io/instance=web")[0].Name
	f.AnnotatePod(pod, simulator.BehaviorAnnotation, "crash")
	f.Eventually(func() error {
		if web := read().Components[0]; web.Phase != "Degraded" || web.Ready != 1 || !strings.Contains(web.Message, pod+": CrashLoopBackOff") {
			return fmt.Errorf("with one crashing pod: %+v", web)
		}
		return nil
	})

	f.Kubectl("set", "env", "deployment/web", "MODE=private-value").Exits(0)
	f.Kubectl("delete", "service/web").Exits(0)
	f.Kubectl("patch", "deployment/worker", "-p", `{"spec":{"template":{"spec":{"nodeSelector":{"disk":"ssd"}}}}}`).Exits(0)
	want := []statusDrift{
		{"Service", "web", "missing", nil},
		{"Deployment", "web", "changed", []string{"spec.template.spec.containers[web].env[MODE].value"}},
		{"Deployment", "worker", "changed", []string{"spec.template.spec.nodeSelector"}},
	}
	if got := read().Drift; !reflect.DeepEqual(got, want) {
		t.Errorf("drift = %v, want %v", got, want)
	}
	f.Kubectl("delete", "deployment/worker").Exits(0)
	f.MustRun("status").Says("Failed", "worker: Deployment/worker is missing: deploy again", "Drift from revision 1", "env[MODE]").Omits("private-value")
}

func TestStatusNeverTakesUnreadableForMissing(t *testing.T) {
	f := setup(t)
	f.Stack("apps: {web: {image: web}}")
	f.MustRun("deploy")
	reading := func(group, resource string) rbacv1.PolicyRule {
		return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}, Verbs: []string{"get", "list"}}
	}
	user := f.NewUser()
	f.As(user).Run("status").Exits(1).Says("forbidden").Omits("no release")
	user.Allow(f.Namespace, reading("", "secrets"))
	f.As(user).Run("status").Exits(1).Says("you may not read Deployment/web")
	f.As(user).Run("list").Exits(1).Says("shop", "Unknown", "forbidden")
	user.Allow(f.Namespace, reading("apps", "deployments"))
	f.As(user).MustRun("status").Says("Ready", "Service/web is unknown")
}

func TestStatusWatchFollowsARelease(t *testing.T) {
	f := setup(t)
	f.Stack("apps: {web: {image: web}}")
	f.MustRun("deploy")
	watch := f.Start("status", "--watch")
	watch.Await("revision 1")

	f.MustRun("deploy", "--set", "apps.late.image=registry.example/never-ready", "--wait=false")
	watch.Await("statuscode: 503")
	f.Kubectl("delete", "service/web").Exits(0)
	watch.Await("Service/web is missing")
	f.MustRun("delete", "--yes")
	watch.Wait().Exits(0).Says("revision 2", "Release shop has been deleted")
}

func TestList(t *testing.T) {
	f := setup(t)
	f.MustRun("list").Says("No releases found in namespace " + f.Namespace)
	f.MustRun("list", "-o", "json").Says(`"items": []`)
	other := f.NewNamespace()
	f.Stack("apps: {web: {image: web}}")
	f.MustRun("deploy")
	f.Run("deploy", "-n", other, "--set", "apps.web.image=registry.example/crash").Exits(4)

	f.MustRun("list").Says("RELEASE", "shop", "Ready", "1/1").Omits("Failed", "NAMESPACE")
	f.As(f.Editor()).Run("list", "-A").Exits(1).Says("name a namespace with -n")

	// Other tests keep damaged records on purpose, so the exit code is theirs.
	var list struct{ Items []statusReport }
	f.Run("list", "-A", "-o", "json").JSON(&list)
	phases := map[string]string{}
	for _, item := range list.Items {
		phases[item.Namespace] = item.Phase
	}
	if phases[f.Namespace] != "Ready" || phases[other] != "Failed" {
		t.Errorf("phases = %q and %q, want Ready and Failed", phases[f.Namespace], phases[other])
	}
}
