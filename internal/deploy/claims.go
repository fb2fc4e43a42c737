package deploy

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

// claimUser is a pod or a workload, and the claims that it uses.
type claimUser struct {
	name, release string
	// workload is the user itself, or for a pod the one that made it.
	workload bundle.Ref
	volumes  []corev1.Volume
	// prefixes start the names of the claims that a StatefulSet makes from its templates.
	prefixes []string
}

func (u claimUser) uses(claim string) bool {
	mounts := func(volume corev1.Volume) bool {
		return volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == claim
	}
	makes := func(prefix string) bool {
		ordinal, found := strings.CutPrefix(claim, prefix)
		_, err := strconv.ParseUint(ordinal, 10, 31)
		return found && err == nil
	}
	return slices.ContainsFunc(u.volumes, mounts) || slices.ContainsFunc(u.prefixes, makes)
}

// refuseClaimsInUse guards claims against deletion while anything but the leaving workloads uses them.
// A claim's labels name the release that made it, which need not be the one whose data it holds today.
func (r *run) refuseClaimsInUse(ctx context.Context, claims []*unstructured.Unstructured, leaving []bundle.Ref) error {
	if len(claims) == 0 {
		return nil
	}
	users, err := r.claimUsers(ctx)
	if err != nil {
		return exit.Errorf(exit.Refused, "cannot tell whether anything else uses the claims of release %s, so nothing was deleted: %w", r.Release, err)
	}
	users = slices.DeleteFunc(users, func(user claimUser) bool { return slices.Contains(leaving, user.workload) })
	var inUse []string
	for _, claim := range claims {
		if i := slices.IndexFunc(users, func(user claimUser) bool { return user.uses(claim.GetName()) }); i >= 0 {
			inUse = append(inUse, fmt.Sprintf("%s is used by %s", claim.GetName(), users[i]))
		}
	}
	if len(inUse) == 0 {
		return nil
	}
	return exit.Errorf(exit.Refused, "the data of release %s is still in use, so nothing was deleted:\n  %s\nDelete what uses it first, or leave out --delete-data to keep the claims",
		r.Release, strings.Join(inUse, "\n  "))
}

func (u claimUser) String() string {
	if u.release == "" {
		return u.name
	}
	return u.name + " of release " + u.release
}

// claimUsers lists workloads beside pods, since one that is scaled to zero still needs its data.
func (r *run) claimUsers(ctx context.Context) ([]claimUser, error) {
	var users []claimUser
	add := func(ref, workload bundle.Ref, labels map[string]string, spec corev1.PodSpec, prefixes ...string) {
		users = append(users, claimUser{name: ref.String(), release: bundle.ReleaseOf(labels), workload: workload, volumes: spec.Volumes, prefixes: prefixes})
	}
	apps, all := r.Client.Typed.AppsV1(), metav1.ListOptions{}
	sets, err := apps.StatefulSets(r.Namespace).List(ctx, all)
	if err != nil {
		return nil, err
	}
	for _, set := range sets.Items {
		var prefixes []string
		for _, template := range set.Spec.VolumeClaimTemplates {
			prefixes = append(prefixes, template.Name+"-"+set.Name+"-")
		}
		ref := bundle.Ref{Kind: "StatefulSet", Name: set.Name}
		add(ref, ref, set.Labels, set.Spec.Template.Spec, prefixes...)
	}
	deployments, err := apps.Deployments(r.Namespace).List(ctx, all)
	if err != nil {
		return nil, err
	}
	for _, deployment := range deployments.Items {
		ref := bundle.Ref{Kind: "Deployment", Name: deployment.Name}
		add(ref, ref, deployment.Labels, deployment.Spec.Template.Spec)
	}
	pods, err := r.Client.Typed.CoreV1().Pods(r.Namespace).List(ctx, all)
	if err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		// The pods of a workload that an earlier delete removed are on their way out.
		abandoned := bundle.ReleaseOf(pod.Labels) == r.Release && metav1.GetControllerOf(&pod) != nil
		if !finished && !abandoned {
			add(bundle.Ref{Kind: "Pod", Name: pod.Name}, bundle.WorkloadOf(&pod), pod.Labels, pod.Spec)
		}
	}
	return users, nil
}
