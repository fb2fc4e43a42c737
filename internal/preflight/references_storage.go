package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/apply"
	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

func claimName(template corev1.PersistentVolumeClaim, w *workload, ordinal int) string {
	return apply.ClaimRef(template.Name, w.change.Ref().Name, int64(ordinal)).Name
}

// mountedClaims names the claims that all pods with this spec share.
func mountedClaims(spec *corev1.PodSpec) []string {
	var names []string
	for _, volume := range spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && !slices.Contains(names, claim.ClaimName) {
			names = append(names, claim.ClaimName)
		}
	}
	return names
}

// checkClaims looks at the claims that pods mount by name.
func checkClaims(in *inspection, r *report) error {
	users := map[string][]*workload{}
	for _, w := range planned(in.workloads) {
		for _, name := range mountedClaims(&w.template.Spec) {
			users[name] = append(users[name], w)
		}
	}
	if len(users) == 0 {
		return nil
	}
	claims, err := in.claims()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		claim := claims[name]
		if change := in.Plan.Change(bundle.Ref{Kind: bundle.KindClaim, Name: name}); claim == nil && change != nil {
			if claim, err = bundle.As[corev1.PersistentVolumeClaim](change.Manifest); err != nil {
				return err
			}
		}
		cause, fix := claimFault(name, claim, in.namespace, slices.Sorted(maps.Keys(claims)))
		if cause == "" {
			if err := checkSharing(in, r, claim, users[name]); err != nil {
				return err
			}
			continue
		}
		for _, w := range users[name] {
			r.add(w.severity(), w.subject(), cause, fix)
		}
	}
	return nil
}

func claimFault(name string, claim *corev1.PersistentVolumeClaim, namespace string, others []string) (cause, fix string) {
	switch {
	case claim == nil:
		return fmt.Sprintf("%s %s does not exist in namespace %s", bundle.KindClaim, name, namespace), choose("create it first", name, others)
	case claim.DeletionTimestamp != nil:
		return fmt.Sprintf("%s %s is being deleted, so no new pod can mount it", bundle.KindClaim, name), "name another claim"
	case claim.Status.Phase == corev1.ClaimLost:
		return fmt.Sprintf("%s %s has lost its volume %s", bundle.KindClaim, name, claim.Spec.VolumeName), "restore the volume, or name another claim"
	default:
		return "", ""
	}
}

// newClaim is a claim that the run brings about.
type newClaim struct {
	about subject
	spec  corev1.PersistentVolumeClaimSpec
	count int
	// pressing is false for the claims of a workload that starts no pod.
	pressing bool
}

// claimsFromTemplates returns the claims that controllers will create for the plan's pods.
func claimsFromTemplates(in *inspection) ([]newClaim, error) {
	ahead := map[string]bool{}
	for _, change := range in.Plan.With(apply.Created) {
		if change.Ref().Kind == bundle.KindClaim {
			ahead[change.Ref().Name] = true
		}
	}
	var made []newClaim
	for _, w := range in.workloads {
		for _, template := range w.claims {
			existing, err := in.claims()
			if err != nil {
				return nil, err
			}
			claim := newClaim{about: w.subject(), spec: template.Spec, pressing: w.starts()}
			for ordinal := range w.replicas {
				// A claim that the plan makes ahead of its pod is counted as a change.
				if name := claimName(template, w, ordinal); existing[name] == nil && !ahead[name] {
					claim.count++
				}
			}
			made = append(made, claim)
		}
		for _, volume := range w.template.Spec.Volumes {
			if template := ptr.Deref(volume.Ephemeral, corev1.EphemeralVolumeSource{}).VolumeClaimTemplate; template != nil {
				made = append(made, newClaim{about: w.subject(), spec: template.Spec, count: w.replicas - w.liveReplicas, pressing: w.starts()})
			}
		}
	}
	return slices.DeleteFunc(made, func(claim newClaim) bool { return claim.count <= 0 }), nil
}

// unboundClaims returns every claim that must get a volume before the plan's pods can start.
func unboundClaims(in *inspection) ([]newClaim, error) {
	unbound, err := claimsFromTemplates(in)
	if err != nil {
		return nil, err
	}
	for _, change := range in.Plan.With(apply.Created) {
		if change.Ref().Kind == bundle.KindClaim {
			claim, err := bundle.As[corev1.PersistentVolumeClaim](change.Manifest)
			if err != nil {
				return nil, err
			}
			unbound = append(unbound, newClaim{about: subjectOf(change), spec: claim.Spec, count: 1, pressing: true})
		}
	}
	for _, w := range planned(in.workloads) {
		for _, name := range mountedClaims(&w.template.Spec) {
			existing, err := in.claims()
			if err != nil {
				return nil, err
			}
			if claim := existing[name]; claim != nil && claim.Status.Phase == corev1.ClaimPending {
				// Whoever made the claim may be about to supply its volume.
				unbound = append(unbound, newClaim{about: subject{name: bundle.KindClaim + "/" + name, origin: w.change.Origin}, spec: claim.Spec, count: 1})
			}
		}
	}
	return slices.DeleteFunc(unbound, func(claim newClaim) bool { return claim.spec.VolumeName != "" }), nil
}

func checkStorageClasses(ctx context.Context, in *inspection, r *report) error {
	unbound, err := unboundClaims(in)
	if err != nil || len(unbound) == 0 {
		return err
	}
	classes, err := in.storageClasses()
	if err != nil {
		return err
	}
	var names []string
	for _, class := range classes {
		names = append(names, class.Name)
	}
	volumes := sync.OnceValues(func() (*corev1.PersistentVolumeList, error) {
		return in.client.Typed.CoreV1().PersistentVolumes().List(ctx, metav1.ListOptions{})
	})
	for _, claim := range unbound {
		class := ptr.Deref(claim.spec.StorageClassName, defaultClass(classes))
		if slices.Contains(names, class) {
			continue
		}
		// Volumes that were made by hand need no StorageClass object.
		list, err := volumes()
		if unlessAnswer(err) != nil {
			return err
		}
		if availableVolumes(list.Items, class, in.namespace) >= claim.count {
			continue
		}
		severity := errorIf(claim.pressing && err == nil)
		if class == "" {
			r.add(severity, claim.about, "no storage class is named, the cluster has no default one, and too few volumes are available without one",
				choose("ask an administrator for a default class", "", names))
		} else {
			r.add(severity, claim.about, fmt.Sprintf("StorageClass %s does not exist", class), choose("ask an administrator to create it", class, names))
		}
	}
	return nil
}

// defaultClass returns the class that the server gives a claim without one: the newest default, if any.
func defaultClass(classes []storagev1.StorageClass) string {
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

func availableVolumes(volumes []corev1.PersistentVolume, class, namespace string) int {
	available := 0
	for _, volume := range volumes {
		// A volume can be reserved for a claim that does not exist yet.
		reserved := volume.Spec.ClaimRef
		if volume.Spec.StorageClassName == class && (reserved == nil || reserved.Namespace == namespace && reserved.UID == "") {
			available++
		}
	}
	return available
}
