package motor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
	"github.com/mlplat/kubectl-mlplat/internal/motor/objects"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

func (s *motorSource) Review(situation source.Situation) (*bundle.Bundle, finding.Reviews, error) {
	deployed := s.recalled.deployed
	if last := situation.Last; last != nil && last.Input.Kind == InputKind {
		restored, err := restore(last.Input)
		if err != nil {
			return nil, nil, err
		}
		deployed = restored.cfg
	}
	situation.Bundle = ownClusterGrants(situation)

	findings := s.reviewBaseline(situation, deployed)
	if deployed != nil && finding.Errors(findings) == 0 {
		findings = append(findings, s.reviewChanges(situation, deployed)...)
		findings = append(findings, s.reviewScripts(situation.Mode, deployed)...)
	}
	reviews := finding.Reviews{UpdateCheck().Name: findings}
	// What the operator would make of a refused update is beside the point.
	if finding.Errors(findings) == 0 {
		reviews[OperatorCheck().Name] = s.reviewOperator(situation, deployed)
	}
	return situation.Bundle, reviews, nil
}

// ownClusterGrants makes the controller's ClusterRole and its binding go with the release that creates them.
// Those that were there before, or that the user cannot see, stay an administrator's.
func ownClusterGrants(situation source.Situation) *bundle.Bundle {
	shared := map[bundle.Ref]bool{}
	inventory := situation.Last.Inventory()
	for _, object := range situation.Bundle.Objects {
		if ref := object.Ref(); kinds.Of(ref.Kind).ClusterScoped {
			theirs := situation.Live.Objects[ref] != nil && !slices.Contains(inventory, ref)
			shared[ref] = theirs || situation.Live.Forbidden[ref]
		}
	}
	return situation.WithShared(shared)
}

// reviewBaseline makes sure that an update has something to be compared with.
func (s *motorSource) reviewBaseline(situation source.Situation, deployed *config.Config) []finding.Finding {
	_, namespace := s.Release()
	f := finding.Finding{Severity: finding.Error}
	switch volume, renumbered := s.cfg.RenumberedVolume(); {
	case s.recalled.unmanaged && renumbered:
		f.Origin, f.Fix = volume, "remove the disabled entries from storage before adopting the service"
		f.Message = "this volume, and any claim made for it, would get another name than it has: Motor's deploy.py does not count the disabled entries before it"
	case s.recalled.unreadable != nil:
		f.Message = fmt.Sprintf("the running service cannot be compared with the file, because ConfigMap %s is not usable: %v", config.ConfigMapName, s.recalled.unreadable)
		f.Fix = "correct that ConfigMap to keep the running pods; deploy --adopt with no update flag replaces them"
		if situation.Mode == source.Anything {
			f.Severity = finding.Warning
		}
	case situation.Mode == source.Anything:
		return nil
	case deployed == nil:
		f.Message = fmt.Sprintf("%s changes a running service, and namespace %s has no Motor service", situation.Mode.Flag(), namespace)
		f.Fix = "deploy first, without " + situation.Mode.Flag()
	case s.recalled.unmanaged && !situation.Adopt:
		f.Message = fmt.Sprintf("the Motor service in namespace %s was not deployed by kubectl mlplat", namespace)
		f.Fix = "add --adopt to take it over; its pods keep running"
	default:
		return nil
	}
	return []finding.Finding{f}
}

func (s *motorSource) reviewChanges(situation source.Situation, deployed *config.Config) []finding.Finding {
	var findings []finding.Finding
	for _, change := range s.cfg.ChangesFrom(deployed) {
		f := finding.Finding{Severity: finding.Error, Origin: change.Origin}
		setting := change.Origin.Path + " " + change.Summary()
		switch mode := situation.Mode; {
		case mode == source.CountsOnly && !change.IsCount():
			f.Message = setting + ", and --update-instance-num changes only the numbers of instances"
			f.Fix = "undo that change, or deploy without --update-instance-num"
		case mode == source.ConfigOnly && change.IsCount():
			f.Message = setting + ", and --update-config does not scale"
			f.Fix = "undo that change and make it with --update-instance-num, or deploy without --update-config"
		case mode == source.ConfigOnly && !change.IsReloaded():
			f.Message = setting + ", which running pods do not reload"
			f.Fix = "undo that change, or deploy without --update-config, which restarts the pods that read it"
		case mode == source.CountsOnly && s.cfg.IsSingleContainer():
			f.Severity, f.Message = finding.Warning, setting+", which restarts the one pod that runs every instance"
			f.Fix = "use deploy_mode multi_deployment to scale without a restart"
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}

func (s *motorSource) reviewScripts(mode source.Mode, deployed *config.Config) []finding.Finding {
	f := finding.Finding{Severity: finding.Warning, Fix: "make sure that --motor-dir is the Motor version of the image"}
	switch changed, sameVersion := s.cfg.ChangedScripts(deployed), s.cfg.Generation == deployed.Generation; {
	case !sameVersion:
		f.Message = "the startup scripts are from another version of Motor than the deployed ones, and that version's pods differ"
		if mode != source.Anything {
			f.Severity = finding.Error
		}
	case len(changed) > 0:
		f.Message = fmt.Sprintf("the startup scripts differ from the deployed ones (%s); a running pod reads them when it next starts", strings.Join(changed, ", "))
	default:
		return nil
	}
	return []finding.Finding{f}
}

func (s *motorSource) reviewOperator(situation source.Situation, deployed *config.Config) []finding.Finding {
	name, namespace := s.Release()
	if deployed != nil && deployed.UsesOperator() != s.cfg.UsesOperator() {
		return []finding.Finding{{
			Severity: finding.Error, Origin: s.cfg.ModeOrigin,
			Message: "deploy_mode cannot change to or from infer_service_set in place: the new pods and Services need the NPUs and node ports that the old ones hold",
			Fix:     fmt.Sprintf("delete the service first (kubectl mlplat delete %s -n %s), then deploy", name, namespace),
		}}
	}
	var findings []finding.Finding
	for _, ignored := range objects.IgnoredByOperator(s.cfg, situation.Bundle, s.recalled.live) {
		remove := fmt.Sprintf("kubectl delete -n %s %s", namespace, kubectlNames(ignored.Stale))
		f := finding.Finding{
			Severity: finding.Error, Origin: ignored.Origin,
			Message: fmt.Sprintf("changing %s has no effect: infer-operator never updates a workload or Service that exists", ignored.What),
			Fix:     fmt.Sprintf("once it is deployed with --skip-check %s, have the operator make them anew: %s", OperatorCheck().Name, remove),
		}
		if ignored.Earlier {
			f.Severity = finding.Warning
			f.Message = fmt.Sprintf("an earlier change to %s has not taken effect: infer-operator never updates a workload or Service that exists", ignored.What)
			f.Fix = "have the operator make them anew: " + remove
		}
		findings = append(findings, f)
	}
	return findings
}

func kubectlNames(refs []bundle.Ref) string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = strings.ToLower(ref.String())
	}
	return strings.Join(names, " ")
}
