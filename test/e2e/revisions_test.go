package e2e

import (
	"fmt"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/deploy"
	"github.com/mlplat/kubectl-mlplat/test/harness"
)

func expectImage(f *harness.Fixture, deployment, want string) {
	f.T.Helper()
	if got := f.Deployment(deployment).Spec.Template.Spec.Containers[0].Image; got != want {
		f.T.Fatalf("Deployment %s runs %s, want %s", deployment, got, want)
	}
}

func expectClaims(f *harness.Fixture, want ...string) {
	f.T.Helper()
	claims, err := f.Client.CoreV1().PersistentVolumeClaims(f.Namespace).List(f.T.Context(), metav1.ListOptions{})
	f.Check(err)
	var got []string
	for _, claim := range claims.Items {
		if claim.DeletionTimestamp == nil {
			got = append(got, claim.Name)
		}
	}
	if !slices.Equal(got, want) {
		f.T.Fatalf("the claims are %v, want %v", got, want)
	}
}

func TestRollbackNeedsNoFileAndPassesTheChecks(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Stack(`apps: {web: {image: registry.example/web:1, nodePort: %d}}`, port)
	f.MustRun("deploy")
	f.Run("rollback").Exits(2).Says("no revision before 1")
	f.Stack(`apps: {web: {image: registry.example/web:2}, extra: {image: registry.example/web:2}}`)
	f.MustRun("deploy")
	elsewhere := f.In(t.TempDir())

	elsewhere.Run("rollback").Exits(2).Says("which release?")
	elsewhere.Run("rollback", "shop", "--to", "7").Exits(2).Says("no revision 7")
	holder := f.Hold(port)
	elsewhere.Run("rollback", "shop").Exits(3).Says(holder).WroteNothing()
	elsewhere.MustRun("rollback", "shop", "--on-conflict=auto").Says("deployment/extra deleted")
	expectImage(f, "web", "registry.example/web:1")
	elsewhere.MustRun("history", "shop").Says("rollback to 1")
}

func TestRollbackOnFailureReturnsToTheLastGoodRevision(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: registry.example/crash:1}}`)
	// Stopping the pods of the failed install is revision 2.
	f.Run("deploy", "--rollback-on-failure").Exits(4).Says("Not rolled back")
	f.MustRun("deploy", "--set", "apps.web.image=registry.example/web:2")
	f.Run("deploy", "--set", "apps.web.image=registry.example/crash:3").Exits(4)

	var result deploy.Result
	f.Run("deploy", "--rollback-on-failure", "-o", "json").Exits(4).Says("Rolled back to revision 3").JSON(&result)
	if result.RolledBackTo != 3 || result.Revision != 6 || result.Components[0].Phase != "Ready" {
		t.Errorf("got %+v", result)
	}
	expectImage(f, "web", "registry.example/web:2")
	f.MustRun("rollback", "--dry-run").Says("returns to revision 5, whose outcome was not-ready")
}

func TestARevisionThatWasNotWaitedForCanBeTheLastGoodOne(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: registry.example/web:1}}`)
	f.MustRun("deploy")
	f.Stack(`apps: {web: {image: registry.example/web:2}}`)
	f.MustRun("deploy", "--wait=false")
	f.MustRun("deploy").WroteNothing()

	f.Run("deploy", "--set", "apps.web.image=registry.example/crash:3").Exits(4)
	// Revision 3 is no better for having been repaired by hand.
	f.Kubectl("patch", "deployment", "web", "-p", `{"spec":{"template":{"spec":{"containers":[{"name":"web","image":"registry.example/web:2"}]}}}}`).Exits(0)
	f.Eventually(func() error {
		if web := f.Deployment("web"); web.Status.ObservedGeneration != web.Generation || web.Status.Replicas != 1 || web.Status.UpdatedReplicas != 1 {
			return fmt.Errorf("web is still rolling: %+v", web.Status)
		}
		return nil
	})
	f.Run("deploy", "--set", "apps.web.image=registry.example/crash:4", "--force-conflicts", "--rollback-on-failure").Exits(4).Says("Rolled back to revision 2")
}

func TestACountSetByHandMakesNoRevisionGood(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: registry.example/web:1}, worker: {image: worker}}`)
	f.MustRun("deploy")
	f.Stack(`apps: {web: {image: registry.example/web:1}, worker: {image: worker, replicas: 2}}`)
	f.MustRun("deploy", "--wait=false")
	f.Kubectl("scale", "deployment/worker", "--replicas=1").Exits(0)
	f.Kubectl("rollout", "status", "deployment/worker").Exits(0)

	f.Run("deploy", "--set", "apps.web.image=registry.example/crash:3", "--force-conflicts", "--rollback-on-failure").Exits(4).Says("Rolled back to revision 1")
}

func TestAQuotaFullOfRevisionsSaysHowToMakeRoom(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: registry.example/web:1}}`)
	f.MustRun("deploy", "--wait=false")
	checksQuota(f, "{secrets: 1}")
	f.Run("scale", "web=2").Exits(3).Says("delete an old revision", "mlplat.shop.vN").WroteNothing()
}

func TestTenRevisionsAreKeptAndTheLastGoodOne(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: registry.example/web:1, replicas: 0}}`)
	f.MustRun("deploy")
	for i := 2; i <= 13; i++ {
		f.MustRun("deploy", "--wait=false", "--set", "apps.web.replicas=1", "--set", fmt.Sprintf("apps.web.image=registry.example/web:never-ready-%d", i))
	}

	var history struct{ Items []struct{ Revision int } }
	f.MustRun("history", "-o", "json").JSON(&history)
	if got := fmt.Sprint(history.Items); got != "[{1} {4} {5} {6} {7} {8} {9} {10} {11} {12} {13}]" {
		t.Errorf("kept %s", got)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	f := setup(t)
	f.Stack(`apps: {web: {image: registry.example/web:1}}`)
	f.MustRun("deploy", "--wait=false")
	f.Kubectl("patch", "secret", "mlplat.shop.v1", "-p", `{"stringData":{"format":"2"}}`).Exits(0)

	for _, command := range [][]string{{"deploy"}, {"delete", "--yes"}, {"rollback"}} {
		f.Run(command...).Exits(1).Says("format 2", "upgrade").WroteNothing()
	}
}

func TestDataOutlivesItsComponentAndItsRelease(t *testing.T) {
	f := setup(t)
	f.Claim("ml-models")
	f.Stack(`
		models: {iris: {image: registry.example/iris:1, version: v1}}
		kafka: {events: {brokers: 1, quorum: 1}}`)
	f.MustRun("deploy")
	all := []string{"data-events-broker-0", "data-events-controller-0", "ml-models"}

	f.Stack(`models: {iris: {image: registry.example/iris:1, version: v1}}`)
	f.Run("deploy").Exits(3).Says("This removes events", "--yes").WroteNothing()
	f.Run("deploy", "--set", "apps.events.image=registry.example/events:1").Exits(3).Says("This removes the storage of events").WroteNothing()
	f.MustRun("deploy", "--dry-run").Says("This removes events", "needs --yes")
	terminal := f.Terminal("deploy")
	terminal.Expect("This removes events")
	terminal.Answer("y" + harness.Enter)
	terminal.Wait().Exits(0).Says("statefulset/events-broker")
	expectClaims(f, all...)

	f.Run("delete").Exits(3).Says("--yes").WroteNothing()
	terminal = f.Terminal("delete", "--delete-data")
	terminal.Expect("data-events-broker-0")
	terminal.Answer(harness.Enter)
	terminal.Wait().Exits(3).WroteNothing()
	f.MustRun("delete", "--yes").Says("are kept", all[0], all[1]).Omits("ml-models")
	expectDeployed(f)
	expectClaims(f, all...)
	f.Run("delete", "--yes").Exits(1).Says("there is no release shop")

	f.MustRun("delete", "--yes", "--delete-data").Says("persistentvolumeclaim/data-events-broker-0 deleted")
	expectClaims(f, "ml-models")
	if left := f.Kubectl("get", "secrets,leases", "-o", "name").Exits(0).Stdout; left != "" {
		t.Errorf("delete left behind:\n%s", left)
	}
}
