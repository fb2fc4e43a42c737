package kafka

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

func (s guardedSet) checkStorage(r *check.Report) {
	if keys := s.changedStorageKeys(); len(keys) > 0 {
		r.Add(finding.Error, s.key("storage"),
			fmt.Sprintf("%s cannot change, since Kubernetes fixes a StatefulSet's claim template; only sizes can grow", phrase.Enumerate(keys)),
			"put back what was deployed ('kubectl mlplat diff' shows it), or add a second Kafka component and mirror the topics to it")
	}
	s.checkShrinking(r)
	for _, change := range s.plan.Changes {
		if rejection := s.plan.Answer(change).Rejection; change.ClaimOf == s.change.Ref() && expansionRefused(change, rejection) {
			reportExpansion(change, rejection, s.key("storage").Origin, r)
		}
	}
	first := plan.ClaimRef(templateOf(s.planned).Name, s.planned.Name, 0)
	if s.plan.Snapshot.Forbidden[first] && (s.live == nil || s.resized()) {
		severity := finding.Unknown
		if s.live != nil {
			severity = finding.Error
		}
		r.Add(severity, s.key("storage"), "you may not read its claims, so they can be neither checked nor expanded",
			"ask an administrator for the rights to list and patch persistentvolumeclaims")
	}
}

// changedStorageKeys names the settings that differ from the live claim template, sizes aside.
func (s guardedSet) changedStorageKeys() []string {
	if !isKafka(s.live) {
		return nil
	}
	planned, live := templateOf(s.planned), templateOf(s.live)
	var keys []string
	for key, same := range map[string]bool{
		"storage.class":       equality.Semantic.DeepEqual(planned.Spec.StorageClassName, live.Spec.StorageClassName),
		"storage.accessMode":  slices.Equal(planned.Spec.AccessModes, live.Spec.AccessModes),
		"storage.labels":      s.change.Foreign || maps.Equal(planned.Labels, live.Labels),
		"storage.annotations": maps.Equal(planned.Annotations, live.Annotations),
	} {
		if !same {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// resized reports whether this run asks for another size than the last.
func (s guardedSet) resized() bool {
	return s.recorded == nil || !plan.ClaimSize(templateOf(s.recorded)).Equal(*plan.ClaimSize(templateOf(s.planned)))
}

// checkShrinking only warns of a return to an earlier size, so that a rollback past a growth works.
func (s guardedSet) checkShrinking(r *check.Report) {
	wanted := plan.ClaimSize(templateOf(s.planned))
	if s.live != nil {
		if first := plan.ClaimSize(templateOf(s.live)); first.Cmp(*wanted) > 0 {
			r.Add(finding.Error, s.key("storage"),
				fmt.Sprintf("volumes cannot shrink from %s to %s", first, wanted), "keep a size of at least "+first.String())
			return
		}
	}
	for _, claim := range s.claims(0, int64(*s.planned.Spec.Replicas)) {
		if size := plan.ClaimSize(claim); s.resized() && size.Cmp(*wanted) > 0 {
			r.Add(finding.Warning, check.Subject{Name: claim.Name, Origin: s.key("storage").Origin, Component: s.change.Component},
				fmt.Sprintf("volumes cannot shrink to %s, so the size stays %s", wanted, size), "set the size to "+size.String()+" to have new pods match")
		}
	}
}

// expansionRefused goes by the dry run, which knows the storage class even where the user may not read it.
func expansionRefused(change *plan.Change, rejection error) bool {
	return change.Expands() && check.RefusalOf(rejection) == check.RefusedByAdmission
}

func reportExpansion(change *plan.Change, rejection error, origin bundle.Origin, r *check.Report) {
	planned, plannedErr := bundle.As[corev1.PersistentVolumeClaim](change.Manifest)
	live, liveErr := bundle.As[corev1.PersistentVolumeClaim](change.Live)
	if plannedErr != nil || liveErr != nil {
		r.Add(finding.Error, check.SubjectOf(change), check.ReasonOf(rejection), "keep the size as it is")
		return
	}
	reason, fix := check.ReasonOf(rejection), "keep the size at "+plan.ClaimSize(live).String()
	class := live.Spec.StorageClassName
	switch {
	case live.Status.Phase != corev1.ClaimBound:
		reason, fix = "a claim can be expanded only once it is bound", fix+" until then"
	case class == nil || *class == "":
		reason = "a volume without a storage class cannot be expanded"
	case strings.Contains(reason, "must support resize"):
		reason = fmt.Sprintf("storage class %s does not allow expansion", *class)
		fix += ", or ask an administrator to set allowVolumeExpansion on the class"
	}
	r.Add(finding.Error, check.Subject{Name: live.Name, Origin: origin, Component: change.Component},
		fmt.Sprintf("cannot grow from %s to %s: %s", plan.ClaimSize(live), plan.ClaimSize(planned), reason), fix)
}

// explainsRejection reports whether the guard gives the reason for a change's rejection, in the stack file's terms.
func explainsRejection(in *check.Inspection, change *plan.Change) bool {
	if change.Expands() {
		return expansionRefused(change, in.Plan.Answer(change).Rejection)
	}
	return kinds.IsWorkload(change.Ref().Kind) && slices.ContainsFunc(guardedSets(in.Plan), func(s guardedSet) bool {
		return s.change == change && len(s.changedStorageKeys()) > 0
	})
}
