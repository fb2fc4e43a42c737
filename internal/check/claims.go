package check

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

func claimName(template corev1.PersistentVolumeClaim, w *Workload, ordinal int) string {
	return plan.ClaimRef(template.Name, w.Change.Ref().Name, int64(ordinal)).Name
}

// MountedClaims names the claims that all pods with this spec share.
func MountedClaims(spec *corev1.PodSpec) []string {
	var names []string
	for _, volume := range spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && !slices.Contains(names, claim.ClaimName) {
			names = append(names, claim.ClaimName)
		}
	}
	return names
}

// NewClaim is a claim that the run brings about.
type NewClaim struct {
	About Subject
	// Workload is set if its controller makes the claim.
	Workload bundle.Ref
	Spec     corev1.PersistentVolumeClaimSpec
	Count    int
	// Required is false for the claims of a workload that starts no pod.
	Required bool
}

// ClaimsFromTemplates returns the claims that controllers will create for the plan's pods.
func (in *Inspection) ClaimsFromTemplates() ([]NewClaim, error) {
	ahead := map[string]bool{}
	for _, change := range in.Plan.With(plan.Created) {
		if change.Ref().Kind == kinds.Claim {
			ahead[change.Ref().Name] = true
		}
	}
	var made []NewClaim
	for _, w := range in.Workloads {
		for _, template := range w.Claims {
			existing, err := in.Claims()
			if err != nil {
				return nil, err
			}
			claim := NewClaim{About: w.Subject(), Workload: w.Change.Ref(), Spec: template.Spec, Required: w.Starts()}
			for ordinal := range w.Replicas {
				// A claim that the plan makes ahead of its pod is counted as a change.
				if name := claimName(template, w, ordinal); existing[name] == nil && !ahead[name] {
					claim.Count++
				}
			}
			made = append(made, claim)
		}
		for _, volume := range w.Template.Spec.Volumes {
			if template := ptr.Deref(volume.Ephemeral, corev1.EphemeralVolumeSource{}).VolumeClaimTemplate; template != nil {
				made = append(made, NewClaim{
					About: w.Subject(), Workload: w.Change.Ref(), Spec: template.Spec, Count: w.Replicas - w.LiveReplicas, Required: w.Starts(),
				})
			}
		}
	}
	return slices.DeleteFunc(made, func(claim NewClaim) bool { return claim.Count <= 0 }), nil
}

// DefaultClass returns the class that the server gives a claim without one: the newest default, if any.
func DefaultClass(classes []storagev1.StorageClass) string {
	var chosen storagev1.StorageClass
	for _, class := range classes {
		isDefault := class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
			class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
		if isDefault && (chosen.Name == "" || chosen.CreationTimestamp.Before(&class.CreationTimestamp)) {
			chosen = class
		}
	}
	return chosen.Name
}

// BoundVolume returns the claim's volume, or an empty one if it has none or the user may not read it.
func (in *Inspection) BoundVolume(claim *corev1.PersistentVolumeClaim) (*corev1.PersistentVolume, error) {
	if claim == nil || claim.Spec.VolumeName == "" {
		return &corev1.PersistentVolume{}, nil
	}
	volume, err := in.volume(claim.Spec.VolumeName)
	return volume, UnlessAnswer(err)
}
