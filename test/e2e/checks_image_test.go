package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/mlplat/kubectl-mlplat/test/lookupfixture"
	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

func TestImageCheck(t *testing.T) {
	f := setup(t)
	images := map[string][]string{"web:1.4.0": {"amd64"}, "web:both": {"amd64", "arm64"}, "web:arm": {"arm64"}}
	public := lookupfixture.Registry{Images: images}.Start(t)
	private := lookupfixture.Registry{Images: images, Password: "right"}.Start(t)
	runner := f.Online(lookupfixture.NewHub(t, nil).URL)
	node := f.Node(simulator.Node{})
	dryRun := func(code int, image, more string) checked {
		t.Helper()
		f.Stack("defaults: {%s}\napps:\n  web:\n    image: %s\n    %s", f.OnOwnNodes(), image, more)
		return checkedRun(t, runner, code, "deploy", "--dry-run")
	}

	dryRun(3, public+"/web:1.40", "").are("error image").one("apps.web.image", "has no image", "did you mean the tag 1.4.0")
	checksRefuse(t, runner).are("error image")
	dryRun(0, public+"/web:1.4.0", "").are().verdicts(map[string]string{"image": "passed"})
	dryRun(0, public+"/web:1.40", "imagePullPolicy: Never").are()

	dryRun(0, private+"/web:1.40", "").are("unknown image").one("denies access")
	f.Apply(`{apiVersion: v1, kind: Secret, type: kubernetes.io/dockerconfigjson, metadata: {name: login},
		stringData: {.dockerconfigjson: '{"auths": {%q: {"username": "user", "password": "right"}}}'}}`, private)
	dryRun(3, private+"/web:1.40", "imagePullSecrets: [login]").are("error image")
	dryRun(0, private+"/web:1.4.0", "imagePullSecrets: [login]").are()
	dryRun(0, lookupfixture.NewSilentServer(t)+"/web:1", "").are("unknown image").one("no answer in time")

	patch := fmt.Sprintf(`{"status": {"images": [{"names": [%q]}]}}`, public+"/web:1.40")
	_, err := f.Client.CoreV1().Nodes().Patch(t.Context(), node, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, "status")
	f.Check(err)
	dryRun(0, public+"/web:1.40", "").are("warning image").one("node " + node + " has a copy")

	dryRun(3, public+"/web:arm", "").are("error image").one("no build for linux/amd64, only for arm64")
	f.Node(simulator.Node{Labels: map[string]string{corev1.LabelArchStable: "arm64"}})
	dryRun(0, public+"/web:arm", "").are("warning image").one("nodeSelector: {kubernetes.io/arch: arm64}")
	dryRun(0, public+"/web:both", "").are()

	// An image that no new pod needs is not looked up.
	checksPass(t, f.Runner, "--set=apps.web.image="+public+"/web:gone")
	checksPass(t, runner, "--dry-run", "--set=apps.web.image="+public+"/web:gone").are().verdicts(map[string]string{"image": ""})
}
