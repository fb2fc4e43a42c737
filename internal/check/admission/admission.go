// Package admission finds the objects and pods that the API server would refuse.
package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/plan"
	"github.com/mlplat/kubectl-mlplat/internal/redact"
)

// Check is the check named admission.
func Check() check.Check { return check.Check{Name: "admission", Run: run, AskAhead: askAhead} }

func askAhead(o *check.Outlook) {
	o.TryPods()
	o.TryRecord()
}

func run(ctx context.Context, in *check.Inspection, r *check.Report) error {
	explained, err := checkFeatures(ctx, in, r)
	if err := r.Tolerate(err); err != nil {
		return err
	}
	var changes []*plan.Change
	for _, change := range in.Plan.With(plan.Created, plan.Updated) {
		// What the server makes of someone else's object says nothing, unless we are to take it over.
		if staysForeign := change.Foreign && !in.Adopt; staysForeign || in.IsExplained(change) {
			explained[change] = true
		}
		if !explained[change] {
			changes = append(changes, change)
		}
	}
	switch in.NamespaceState {
	case check.NamespaceTerminating:
		return nil
	case check.NamespaceMissing:
		return validateElsewhere(ctx, in, r, changes)
	}
	for _, change := range changes {
		if check.RefusalOf(in.Plan.Answer(change).Rejection) == check.RefusedByAdmission {
			explained[change] = true
			reportRejection(r, change, in.Plan.Answer(change).Rejection)
		}
	}
	var record errgroup.Group
	record.Go(func() error { return in.TryRecord(ctx) })
	podsErr := r.Tolerate(admitPods(in, r, explained))
	return cmp.Or(podsErr, admitRecord(in, r, record.Wait()))
}

func reportRejection(r *check.Report, change *plan.Change, rejection error) {
	reason := check.ReasonOf(rejection)
	says := func(text string) bool { return strings.Contains(reason, text) }
	fix := "correct the field that the message names"
	switch {
	case change.Live != nil && change.Live.GetDeletionTimestamp() != nil:
		reason, fix = fmt.Sprintf("still being deleted (its finalizers: %v)", change.Live.GetFinalizers()), "run again when it is gone"
	case says("immutable") && regexp.MustCompile(`admission webhook "v(statefulset|deployment|job)\.kb\.io"`).MatchString(reason):
		r.Add(finding.Error, check.SubjectOf(change), "Kueue has frozen the queue, the number of pods or the part of them that this changes: "+reason,
			fmt.Sprintf("undo that change; or run 'kubectl -n %s delete %s', which stops its pods, and deploy again to queue it anew",
				change.Manifest.GetNamespace(), strings.ToLower(change.Ref().String())))
		return
	case says("immutable") || says("updates to statefulset spec") || says("may not change once set") || says("cannot change roleRef"):
		fix = "undo that change; or delete the object with kubectl, which interrupts it, and deploy again"
	case says("field not declared in schema"):
		fix = "correct that field's name or place; if it is newer than this cluster's version of Kubernetes, remove it, or upgrade the cluster"
	case says("failed calling webhook"):
		fix = "ask an administrator to repair that webhook"
	case !isValidation(rejection):
		fix = "meet that policy, or ask an administrator for an exception"
	}
	r.Add(finding.Error, check.SubjectOf(change), "the server would refuse this: "+reason, fix)
}

// isValidation tells the API's own rules, which hold in every namespace, from a cluster's policies.
func isValidation(err error) bool {
	return (apierrors.IsInvalid(err) || strings.Contains(err.Error(), "typed patch object")) &&
		!strings.Contains(err.Error(), "ValidatingAdmissionPolicy") && !strings.Contains(err.Error(), "admission webhook")
}

// validateElsewhere dry-runs the objects in the default namespace, since the server takes none in a missing one.
func validateElsewhere(ctx context.Context, in *check.Inspection, r *check.Report, changes []*plan.Change) error {
	rejections, err := check.Concurrently(changes, func(change *plan.Change) (error, error) {
		kind := in.Plan.Snapshot.Kind(change.Ref().Kind)
		if kind.ClusterScoped {
			return in.Plan.Answer(change).Rejection, nil
		}
		manifest := change.Manifest.DeepCopy()
		manifest.SetNamespace(metav1.NamespaceDefault)
		options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
		resource := manifest.GroupVersionKind().GroupVersion().WithResource(kind.Resource.Resource)
		_, err := in.Client.Dynamic.Resource(resource).Namespace(metav1.NamespaceDefault).Create(ctx, manifest, options)
		if err != nil && !isValidation(err) {
			return nil, check.UnlessAnswer(err)
		}
		return err, nil
	})
	if err != nil {
		return err
	}
	for i, rejection := range rejections {
		if check.RefusalOf(rejection) == check.RefusedByAdmission {
			reportRejection(r, changes[i], rejection)
		}
	}
	if in.CreateNamespace {
		r.Add(finding.Unknown, check.Subject{}, fmt.Sprintf("the policies that will apply in namespace %s cannot be tried before it exists", in.Namespace),
			"to have them checked, create the namespace first")
	}
	return nil
}

func admitPods(in *check.Inspection, r *check.Report, explained map[*plan.Change]bool) error {
	trials, err := in.Trials()
	if err != nil {
		return err
	}
	var untried error
	for _, w := range in.PlannedWorkloads() {
		switch t := trials[w]; {
		case explained[w.Change]:
		case t.Untried != nil && w.Starts():
			untried = t.Untried
		case t.LacksAccount && w.Starts():
			r.Add(finding.Unknown, w.Subject(),
				"the pods cannot be tried before their service account exists", "to have them checked, create the account first")
		case check.RefusalOf(t.Refusal) == check.RefusedByAdmission:
			r.Add(w.Severity(), w.Subject(), "the server would refuse the pods: "+check.ReasonOf(t.Refusal), podFix(t.Refusal))
		}
	}
	return untried
}

func podFix(refusal error) string {
	says := func(text string) bool { return strings.Contains(refusal.Error(), text) }
	switch {
	case says("violates PodSecurity"):
		return "set those fields with podTemplate, or ask an administrator for a namespace with another Pod Security level"
	case says(" usage per ") || says("limit to request ratio"):
		return "set resources within the namespace's LimitRange ('kubectl describe limitrange' shows it)"
	case says("must be less than or equal to") && says(" limit"):
		return "set a limit in resources that covers the request: the default from the namespace's LimitRange is too low"
	case isValidation(refusal):
		return "correct the field that the message names"
	default:
		return "meet that policy; if it refuses pods from users but not from controllers, add --skip-check admission"
	}
}

// admitRecord reports the answer to TryRecord.
func admitRecord(in *check.Inspection, r *check.Report, err error) error {
	reason := check.RefusalOf(err)
	refused := reason == check.RefusedByAdmission || reason == check.RefusedTerminatingNamespace
	if !refused || apierrors.IsAlreadyExists(err) || !check.IsVerdict(err) {
		return check.UnlessAnswer(err)
	}
	// A policy that refuses everything has been reported already.
	if cause := check.ReasonOf(withoutValues(err, in.Record)); !r.Mentions(cause) {
		r.Add(finding.Error, check.Subject{Name: "Secret/" + in.Record.Name}, "the server would refuse the release's record: "+cause,
			fmt.Sprintf("ask an administrator to allow Secrets of type %s in this namespace", in.Record.Type))
	}
	return nil
}

// withoutValues is for webhooks that quote the Secret, which holds the whole configuration.
func withoutValues(err error, secret *corev1.Secret) error {
	var values [][]byte
	for _, value := range secret.Data {
		values = append(values, value)
	}
	return errors.New(redact.Values(values...)(err.Error()))
}
