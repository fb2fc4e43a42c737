package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/test/harness"
	"github.com/mlplat/kubectl-mlplat/test/sandbox/simulator"
)

func TestEveryExampleDeploys(t *testing.T) {
	t.Parallel()
	examples, err := filepath.Glob("../../examples/*/mlplat.yaml")
	if err != nil || len(examples) == 0 {
		t.Fatalf("found no example (%v)", err)
	}
	for _, example := range examples {
		name := filepath.Base(filepath.Dir(example))
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			inFolder := f.In(filepath.Dir(example))
			if slices.Contains([]string{"rag", "mlflow", "triton-kafka"}, name) {
				inFolder = inFolder.As(f.Editor())
			}
			provideFor(f, inFolder.MustRun("render", "-o", "json"))

			result := inFolder.Run("deploy", "-o", "json")
			if name == "llm-multi-pod" && llmRefusedAsTooOld(f, result) {
				return
			}
			var deployed struct {
				Components []struct{ Name, Phase string }
			}
			result.Exits(0).JSON(&deployed)
			if len(deployed.Components) == 0 {
				t.Error("the deploy reports no component")
			}
			for _, component := range deployed.Components {
				if component.Phase != "Ready" {
					t.Errorf("%s is %s", component.Name, component.Phase)
				}
			}
			inFolder.MustRun("deploy").WroteNothing()
			if diff := inFolder.MustRun("diff"); diff.Stdout != "" {
				t.Errorf("want no difference, but %v", diff)
			}
		})
	}
}

// provideFor makes what an example leaves to its reader: the claims that it mounts, its storage classes and free ports.
func provideFor(f *harness.Fixture, rendered *harness.Result) {
	f.T.Helper()
	var list struct {
		Items []struct {
			Spec struct {
				Ports                []corev1.ServicePort
				Template             corev1.PodTemplateSpec
				VolumeClaimTemplates []corev1.PersistentVolumeClaim
			}
		}
	}
	rendered.JSON(&list)
	var ports []int32
	for _, object := range list.Items {
		for _, port := range object.Spec.Ports {
			if port.NodePort != 0 {
				ports = append(ports, port.NodePort)
			}
		}
		for _, volume := range object.Spec.Template.Spec.Volumes {
			if volume.PersistentVolumeClaim != nil {
				f.Claim(volume.PersistentVolumeClaim.ClaimName)
			}
		}
		for _, claim := range object.Spec.VolumeClaimTemplates {
			if class := claim.Spec.StorageClassName; class != nil && *class != simulator.StorageClass {
				f.Apply("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s}, provisioner: %s}", *class, simulator.Provisioner)
			}
		}
	}
	f.Reserve(ports...)
}
