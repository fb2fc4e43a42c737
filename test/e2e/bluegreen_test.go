package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/test/harness"
)

const blueGreenSplit = `q: {model: m, image: %q, strategy: {type: BlueGreen}, prefill: {instances: 1}, decode: {instances: 1}}`

// expectWholeCopy asserts that Service q leads to one copy, whose router and engines are all there, and returns the engines' image.
func expectWholeCopy(f *harness.Fixture) (image string) {
	f.T.Helper()
	var roles []string
	for _, pod := range f.Pods(bundle.LabelCopy + "=" + f.Service("q").Spec.Selector[bundle.LabelCopy]) {
		role := pod.Labels[bundle.LabelComponent]
		if isReady(pod) {
			roles = append(roles, role)
		}
		if role != "router" {
			image = pod.Spec.Containers[0].Image
		}
	}
	if slices.Sort(roles); !slices.Equal(roles, []string{"decode", "prefill", "router"}) {
		f.T.Fatalf("the copy behind the Service has these ready pods: %v", roles)
	}
	return image
}

func expectOnlyCopy(f *harness.Fixture, image string) {
	f.T.Helper()
	if got := expectWholeCopy(f); got != image {
		f.T.Fatalf("%s serves, want %s", got, image)
	}
	awaitPodCount(f, "", 3)
}

func TestBlueGreenReplacesAWholeCopy(t *testing.T) {
	f := setup(t)
	llms := onCards(f, 4)
	llms(`q: {model: m, image: "e:0", prefill: {instances: 1}, decode: {instances: 1}}`)
	f.MustRun("deploy")

	llms(fmt.Sprintf(blueGreenSplit, "e:1"))
	writes := strings.Join(writesTo(f.MustRun("deploy", "--strict=downtime")), "\n")
	expectInOrder(f, writes, "patch services/q\n", "delete deployments/q-router", "delete deployments/q-decode-0")
	expectOnlyCopy(f, "e:1")
	f.MustRun("deploy").WroteNothing()
	pods := podUIDs(f, "")

	llms(fmt.Sprintf(blueGreenSplit, "e:missing"))
	f.Run("deploy", "--rollback-on-failure").Exits(4).Says("Rolled back to revision 2")
	expectOnlyCopy(f, "e:1")
	f.MustRun("scale", harness.Release, "q.decode=2")
	expectPodsKept(f, pods)

	llms(fmt.Sprintf(blueGreenSplit, "e:2"))
	checksRefuse(t, f.Runner).one("no node has room for a second copy", "RollingUpdate")
	f.MustRun("scale", harness.Release, "q.decode=1")

	// The broken copy holds the room that the next one needs.
	f.Run("deploy", "--set", "llms.q.image=e:missing").Exits(4)
	f.MustRun("status").Says("q: its previous copy takes the requests")
	f.MustRun("deploy", "--strict=downtime")
	expectOnlyCopy(f, "e:2")
	f.MustRun("status").Omits("previous copy")

	f.MustRun("rollback", "--to=1", "--strict=downtime")
	expectDeployed(f, "deployment/q-decode-0", "deployment/q-prefill-0", "deployment/q-router", "service/q")
}

func TestBlueGreenTakesANewSecretValueInANewCopy(t *testing.T) {
	f := setup(t)
	f.Stack(`
		secrets:
		  hf: {token: {env: HUB_TOKEN}}
		llms:
		  q:
		    model: m
		    image: "e:1"
		    env: {HF_TOKEN: {secret: hf, key: token}}
		    strategy: {type: BlueGreen}
		    prefill: {instances: 1}
		    decode: {instances: 1}`)
	servingCopy := func() string { return f.Service("q").Spec.Selector[bundle.LabelCopy] }
	f.Env("HUB_TOKEN=first").MustRun("deploy")
	first := servingCopy()

	f.Env("HUB_TOKEN=second").MustRun("deploy", "--strict=downtime").Omits("restarts its pods")
	if servingCopy() == first {
		t.Fatalf("copy %s still serves", first)
	}
	expectOnlyCopy(f, "e:1")
	f.MustRun("deploy").WroteNothing()

	// The rollback leaves the third value in the Secret, and must not try it on the copy that serves.
	pods := podUIDs(f, "")
	f.Env("HUB_TOKEN=third").Run("deploy", "--set", "llms.q.image=e:missing", "--rollback-on-failure").Exits(4).Says("Rolled back to revision 2")
	expectPodsKept(f, pods)

	second := servingCopy()
	f.MustRun("deploy")
	if servingCopy() == second {
		t.Fatalf("copy %s still serves, with the second value", second)
	}
}

func TestBlueGreenGivesUpWhenTheSchedulerHasNoRoomForBoth(t *testing.T) {
	f := setup(t)
	llms := onCards(f, 1)
	llms(`q: {model: m, image: "e:1", strategy: {type: BlueGreen}}`)
	f.MustRun("deploy")
	f.As(f.Editor()).Run("deploy", "--set", "llms.q.image=e:2").Exits(4).Says("no room for a second copy of q")
	expectServedBy(f, "q", "e:1")
}

// awaitGarbageCollector waits until the pods of deleted Deployments are told to stop.
// The capacity check allows only for those that the latest revision deleted.
func awaitGarbageCollector(f *harness.Fixture) {
	f.T.Helper()
	f.Eventually(func() error {
		for _, pod := range f.Pods("") {
			owner := kinds.WorkloadOf(&pod)
			deployment, err := f.Client.AppsV1().Deployments(f.Namespace).Get(f.T.Context(), owner.Name, metav1.GetOptions{})
			if err != nil || deployment.DeletionTimestamp != nil {
				return fmt.Errorf("pod %s has outlived %s", pod.Name, owner)
			}
		}
		return nil
	})
}

// One release goes through every kill in turn, since each next run leaves it as a finished update would.
func TestBlueGreenKilledAtAnyWriteLeavesAWholeCopyServing(t *testing.T) {
	f := setup(t)
	llms := onCards(f, 4)
	deploy := func(version int) []string {
		llms(fmt.Sprintf(blueGreenSplit, fmt.Sprint("e:", version)))
		return []string{"deploy"}
	}
	f.MustRun(deploy(0)...)
	// The first two writes are the lock and the record, and the last two the outcome and the lock.
	for n, writes := 3, countWrites(f, deploy(1)); n <= writes-2; n++ {
		signalAfterWrite(f, n, os.Kill, deploy(10*n)).Exits(-1)
		expectWholeCopy(f)
		expireLock(f)
		awaitGarbageCollector(f)
		// Every other time, the next run wants a third copy.
		next := 10*n + n%2
		f.MustRun(append(deploy(next), "--strict=downtime")...)
		expectOnlyCopy(f, fmt.Sprint("e:", next))
	}
}
