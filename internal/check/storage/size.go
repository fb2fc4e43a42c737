package storage

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
)

// sizeChange is the size that a run wants for some existing claims.
type sizeChange struct {
	// first is the size that they were made with, or nil if that is not known.
	wanted, first *resource.Quantity
	// resized means that the last run asked for another size.
	resized bool
	claims  []*corev1.PersistentVolumeClaim
}

func isResized(planned, recorded *corev1.PersistentVolumeClaim) bool {
	return recorded == nil || !plan.ClaimSize(recorded).Equal(*plan.ClaimSize(planned))
}

// checkShrinking only warns of a return to an earlier size, so that a rollback past a growth works.
func (c sizeChange) checkShrinking(r *check.Report, subject check.Subject) {
	if c.first != nil && c.first.Cmp(*c.wanted) > 0 {
		r.Add(finding.Error, subject, fmt.Sprintf("volumes cannot shrink from %s to %s", c.first, c.wanted), "keep a size of at least "+c.first.String())
		return
	}
	for _, claim := range c.claims {
		if size := plan.ClaimSize(claim); c.resized && size.Cmp(*c.wanted) > 0 {
			subject.Name = claim.Name
			r.Add(finding.Warning, subject, fmt.Sprintf("volumes cannot shrink to %s, so the size stays %s", c.wanted, size),
				"set the size to "+size.String()+" to have the file match")
		}
	}
}

// isGrowthRefused goes by the dry run, which knows the storage class even where the user may not read it.
func isGrowthRefused(p *plan.Plan, change *plan.Change) bool {
	return change.Expands() && check.RefusalOf(p.Answer(change).Rejection) == check.RefusedByAdmission
}

func reportRefusedGrowth(r *check.Report, subject check.Subject, p *plan.Plan, change *plan.Change) {
	if !isGrowthRefused(p, change) {
		return
	}
	planned, live := plan.AsClaim(change.Manifest), plan.AsClaim(change.Live)
	reason, fix := check.ReasonOf(p.Answer(change).Rejection), "keep the size at "+plan.ClaimSize(live).String()
	switch class := ptr.Deref(live.Spec.StorageClassName, ""); {
	case live.Status.Phase != corev1.ClaimBound:
		reason, fix = "a claim can be expanded only once it is bound", fix+" until then"
	case class == "":
		reason = "a volume without a storage class cannot be expanded"
	case strings.Contains(reason, "must support resize"):
		reason = fmt.Sprintf("storage class %s does not allow expansion", class)
		fix += ", or ask an administrator to set allowVolumeExpansion on the class"
	}
	subject.Name = live.Name
	r.Add(finding.Error, subject, fmt.Sprintf("cannot grow from %s to %s: %s", plan.ClaimSize(live), plan.ClaimSize(planned), reason), fix)
}
