package render

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// Claim adds an entry of the claims key, which belongs to no component.
func (b *Builder) Claim(name, path string, settings component.Claim) {
	c := &Component{Stack: b.stack, Path: path, builder: b}
	step := c.Step(path)
	b.volumeSteps[bundle.Ref{Kind: kinds.Claim, Name: name}] = step
	c.Add(step, &corev1.PersistentVolumeClaim{
		TypeMeta: kinds.TypeMeta(kinds.Claim),
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Namespace:   c.Namespace,
			Labels:      component.Merged(settings.Labels, map[string]string{bundle.LabelManagedBy: bundle.Manager, bundle.LabelPartOf: c.Release}),
			Annotations: component.Merged(settings.Annotations, map[string]string{bundle.AnnotationFirstSize: settings.Size.String()}),
		},
		Spec: claimSpec(settings),
	})
}

// ClaimTemplate cannot be updated, so it takes none of the component's own labels.
func (c *Component) ClaimTemplate(name, role string, settings component.Claim) corev1.PersistentVolumeClaim {
	meta := c.Meta(name, role, component.PodSettings{Labels: settings.Labels, Annotations: settings.Annotations})
	meta.Namespace = ""
	return corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: claimSpec(settings)}
}

func claimSpec(settings component.Claim) corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{settings.AccessMode},
		StorageClassName: settings.Class,
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *settings.Size}},
	}
}

// gateOnVolumes makes each step wait for the claims and files that its pods mount.
func (b *Builder) gateOnVolumes() {
	if len(b.volumeSteps) == 0 {
		return
	}
	gates := map[string][]bundle.Gate{}
	for _, object := range b.bundle.Objects {
		for _, ref := range mountedBy(object.Manifest) {
			gate := bundle.Gate{Step: b.volumeSteps[ref]}
			if gate.Step != "" && !slices.Contains(gates[object.Step], gate) {
				gates[object.Step] = append(gates[object.Step], gate)
			}
		}
	}
	for i, step := range b.bundle.Steps {
		b.bundle.Steps[i].After = append(step.After, gates[step.Name]...)
	}
}

func mountedBy(manifest *unstructured.Unstructured) []bundle.Ref {
	var refs []bundle.Ref
	// A manifest that cannot be read is the server's to refuse.
	sets, _ := kinds.PodSets(manifest)
	for _, set := range sets {
		for _, volume := range set.Template.Spec.Volumes {
			if claim := volume.PersistentVolumeClaim; claim != nil {
				refs = append(refs, bundle.Ref{Kind: kinds.Claim, Name: claim.ClaimName})
			}
			if configMap := volume.ConfigMap; configMap != nil {
				refs = append(refs, bundle.Ref{Kind: kinds.ConfigMap, Name: configMap.Name})
			}
		}
	}
	return refs
}
