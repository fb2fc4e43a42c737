package motor_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
	"github.com/mlplat/kubectl-mlplat/internal/motor/objects"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

// scripted returns a service as Motor's own deployer leaves it, with its second prefill instance renumbered from 1 to 2.
func scripted(t *testing.T) *bundle.Bundle {
	b := render(t, inputOf(t, motorfixture.June, "p_instances_num=2"), bundle.Memory{})
	for _, object := range b.Objects {
		motorfixture.AsIfScripted(object.Manifest.Object)
	}
	manifests(b)["Deployment/vllm-p1"].SetName("vllm-p2")
	return b
}

func adopt(t *testing.T, running *bundle.Bundle, input config.Input, keepAll bool) (*bundle.Bundle, []bundle.Ref) {
	t.Helper()
	live, memory := objects.Live{}, emptyMemory()
	for _, object := range running.Objects {
		live[object.Ref()] = object.Manifest
	}
	deployed, err := parse(t, input).Deployed(configMap(t, running))
	if err != nil {
		t.Fatal(err)
	}
	inherited, err := objects.Adopt(deployed, memory, live, keepAll)
	if err != nil {
		t.Fatal(err)
	}
	return render(t, input, memory), inherited
}

func prefillInstances(b *bundle.Bundle) []string {
	var names []string
	for _, object := range b.Objects {
		if name := object.Ref().Name; strings.HasPrefix(name, "vllm-p") {
			names = append(names, name)
		}
	}
	return names
}

func TestAdoptedPodsAreKeptUntilTheirSettingsChange(t *testing.T) {
	running, input := scripted(t), inputOf(t, motorfixture.June, "p_instances_num=2")
	adopted, _ := adopt(t, running, input, false)
	if got := restarted(t, running, render(t, input, adopted.Memory())); got != nil {
		t.Errorf("the same files restarted %q", got)
	}
	input.Env.Text = strings.Replace(input.Env.Text, "8", "9", 1)
	want := []string{"vllm-p0", "vllm-p2"}
	if got := restarted(t, running, render(t, input, adopted.Memory())); !slices.Equal(got, want) {
		t.Errorf("a later change of prefill's env restarted %q, want %q", got, want)
	}
	changed, _ := adopt(t, running, input, false)
	if got := restarted(t, running, changed); !slices.Equal(got, want) {
		t.Errorf("adopting with a change of prefill's env restarted %q, want %q", got, want)
	}
}

func TestAdoptedInstancesKeepTheirNumbers(t *testing.T) {
	for count, want := range map[string][]string{
		"1": {"vllm-p0"},
		"2": {"vllm-p0", "vllm-p2"},
		"4": {"vllm-p0", "vllm-p1", "vllm-p2", "vllm-p3"},
	} {
		b, inherited := adopt(t, scripted(t), inputOf(t, motorfixture.June, "p_instances_num="+count), true)
		if got := prefillInstances(b); !slices.Equal(got, want) {
			t.Errorf("%s instances: %q, want %q", count, got, want)
		}
		if !slices.Contains(inherited, bundle.Ref{Kind: "Deployment", Name: "vllm-p2"}) {
			t.Errorf("vllm-p2 could not be pruned: inherited %v", inherited)
		}
	}
}

func TestAStrangersDeploymentIsNotInherited(t *testing.T) {
	running := scripted(t)
	unstructured.RemoveNestedField(manifests(running)["Deployment/vllm-p2"].Object, "spec", "template", "spec", "volumes")
	_, inherited := adopt(t, running, inputOf(t, motorfixture.June), true)
	if slices.Contains(inherited, bundle.Ref{Kind: "Deployment", Name: "vllm-p2"}) {
		t.Error("a Deployment that does not mount motor-config would be pruned")
	}
}

func TestOnlyAnUpdateKeepsPodsOfAnotherImage(t *testing.T) {
	for keepAll, want := range map[bool][]string{true: nil, false: {"vllm-d0"}} {
		running := scripted(t)
		containers, _, _ := unstructured.NestedFieldNoCopy(manifests(running)["Deployment/vllm-d0"].Object, "spec", "template", "spec", "containers")
		containers.([]any)[0].(map[string]any)["image"] = "set-by-hand:1"
		b, _ := adopt(t, running, inputOf(t, motorfixture.June, "p_instances_num=2"), keepAll)
		if got := restarted(t, running, b); !slices.Equal(got, want) {
			t.Errorf("keepAll=%t restarted %q, want %q", keepAll, got, want)
		}
	}
}

func TestADeployedConfigIsNumberedAsTheScriptDoes(t *testing.T) {
	const claim = `{"type": "pvc", "storage_class_name": "fast"}`
	withDisabled := inputOf(t, motorfixture.Newer, `storage=[{"enable": false}, `+claim+`]`)
	if origin, renumbered := parse(t, withDisabled).RenumberedVolume(); !renumbered || origin.Path != "motor_deploy_config.storage[1]" {
		t.Errorf("renumbered: %t, at %s", renumbered, origin)
	}
	without := parse(t, inputOf(t, motorfixture.Newer, `storage=[`+claim+`]`))
	deployed, err := without.Deployed(configMap(t, render(t, withDisabled, bundle.Memory{})))
	if err != nil {
		t.Fatal(err)
	}
	if changes := without.ChangesFrom(deployed); len(changes) > 0 {
		t.Errorf("removing the disabled entry counts as %v", changes)
	}
}
