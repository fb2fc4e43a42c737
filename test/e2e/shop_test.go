package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

// shop describes a stack of apps by name. It is both the input of the tests of faults and races,
// and what they expect to find in the cluster afterwards.
type shop map[string]shopApp

type shopApp struct {
	Image    string
	NodePort int32
	needs    string
}

func firstShop(port int32) shop {
	return shop{"api": {Image: "api:1", NodePort: port}, "web": {Image: "web:1", NodePort: port + 1, needs: "api"}}
}

// secondShop has a change of each kind: a new image, a port that moves, an app that goes and one that comes.
func secondShop(port int32) shop {
	return shop{"api": {Image: "api:2", NodePort: port + 1}, "cart": {Image: "cart:1", NodePort: port, needs: "api"}}
}

// otherShop shares only a port with the others.
func otherShop(port int32) shop { return shop{"solo": {Image: "solo:1", NodePort: port}} }

// deploy saves the stack under a new name, and returns the arguments that deploy it.
func (s shop) deploy(f *harness.Fixture, flags ...string) []string {
	text := "apiVersion: mlplat/v1\nname: " + harness.Release + "\napps:\n"
	for _, name := range slices.Sorted(maps.Keys(s)) {
		app := s[name]
		text += fmt.Sprintf("  %s:\n    image: %s\n    needs: [%s]\n", name, app.Image, app.needs)
		if app.NodePort != 0 {
			text += fmt.Sprintf("    nodePort: %d\n", app.NodePort)
		}
	}
	return append([]string{"deploy", "-f", f.Write(f.UniqueName("shop")+".yaml", text)}, flags...)
}

// differsFrom compares the stack with every Deployment and Service in the namespace, whatever their labels.
func (s shop) differsFrom(f *harness.Fixture) string {
	f.T.Helper()
	want, got := map[string]string{}, map[string]string{}
	for name, app := range s {
		want["Deployment "+name], want["Service "+name] = app.Image, fmt.Sprint(app.NodePort)
	}
	deployments, err := f.Client.AppsV1().Deployments(f.Namespace).List(f.T.Context(), metav1.ListOptions{})
	f.Check(err)
	for _, deployment := range deployments.Items {
		got["Deployment "+deployment.Name] = deployment.Spec.Template.Spec.Containers[0].Image
	}
	services, err := f.Client.CoreV1().Services(f.Namespace).List(f.T.Context(), metav1.ListOptions{})
	f.Check(err)
	for _, service := range services.Items {
		got["Service "+service.Name] = fmt.Sprint(service.Spec.Ports[0].NodePort)
	}
	return gocmp.Diff(want, got)
}

// assertLive asserts that the namespace holds exactly this stack, and that the release's record agrees.
func (s shop) assertLive(f *harness.Fixture) {
	f.T.Helper()
	if diff := s.differsFrom(f); diff != "" {
		f.T.Fatalf("the namespace differs from the stack (-want +got):\n%s", diff)
	}
	outcomes := shopOutcomes(f)
	switch {
	case len(s) == 0 && len(outcomes) > 0:
		f.T.Errorf("revisions are left: %v", outcomes)
	case len(s) > 0 && (len(outcomes) == 0 || outcomes[len(outcomes)-1] != "ready"):
		f.T.Errorf("the revisions ended as %v, want the last one ready", outcomes)
	}
}

// shopOutcomes returns how each revision ended, oldest first.
func shopOutcomes(f *harness.Fixture) []string {
	f.T.Helper()
	secrets, err := f.Client.CoreV1().Secrets(f.Namespace).List(f.T.Context(), metav1.ListOptions{})
	f.Check(err)
	slices.SortFunc(secrets.Items, func(a, b corev1.Secret) int {
		return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
	})
	var outcomes []string
	for _, secret := range secrets.Items {
		outcomes = append(outcomes, secret.Labels["mlplat.io/outcome"])
	}
	return outcomes
}
