package stack

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
)

// reviewCounts refuses what a run may not change when it is limited to counts.
func (s *stackSource) reviewCounts(situation source.Situation) ([]finding.Finding, error) {
	last := situation.Last
	if last == nil || last.Outcome == release.Deleting {
		return nil, exit.Errorf(exit.Refused, "release %s is not deployed in namespace %s, so there is nothing to scale; deploy first, without --update-instance-num",
			s.cfg.Name, s.cfg.Namespace)
	}
	if last.Input.Kind != InputKind {
		return nil, exit.Errorf(exit.Refused, "release %s was not deployed from a stack file; scale it with the files that it came from", s.cfg.Name)
	}
	deployed, err := s.deployed(last.Input)
	if err != nil {
		return nil, err
	}
	changes, err := changesBetween(deployed, s.cfg)
	if err != nil {
		return nil, err
	}
	return slices.Concat(
		s.otherChanges(changes, deployed, situation),
		autoscaledElsewhere(situation),
		unfinished(last),
	), nil
}

// otherChanges has a finding for each changed key that is not a count.
func (s *stackSource) otherChanges(changes []keyChange, deployed *Config, situation source.Situation) []finding.Finding {
	allowed := map[string]bool{}
	for _, count := range s.cfg.Counts() {
		allowed[count.Path()] = true
	}
	// Writing a remapped port into the file changes nothing in the cluster.
	settled := situation.Last.Bundle.Memory().Ports
	for _, port := range situation.Bundle.Ports {
		allowed[port.Key] = port.Number != 0 && settled[port.Key].Number == port.Number
	}
	// A list of node ports may grow and shrink with its count, as long as no port of its component moves.
	listedBefore := deployed.portLists()
	for name, path := range s.cfg.portLists() {
		allowed[path] = listedBefore[name] == path && !movesPort(name, situation.Bundle.Ports, settled)
	}

	var findings []finding.Finding
	for _, change := range changes {
		if !allowed[change.Path] {
			findings = append(findings, finding.Finding{
				Severity: finding.Error, Origin: s.cfg.Origin(change.Path),
				Message: fmt.Sprintf("%s was %s since revision %d, and is not a count", change.Path, change.Verb, situation.Last.Number),
				Fix:     "undo that change, or deploy without --update-instance-num",
			})
		}
	}
	return findings
}

// portLists maps each component that has a list of node ports to the list's path.
func (c *Config) portLists() map[string]string {
	paths := map[string]string{}
	for _, entry := range c.Components() {
		if lister, ok := entry.Spec.(component.PortLister); ok && lister.PortList() != "" {
			paths[entry.Name] = document.Child(entry.Path, lister.PortList())
		}
	}
	return paths
}

func movesPort(componentName string, ports []bundle.Port, settled bundle.Assignments) bool {
	return slices.ContainsFunc(ports, func(port bundle.Port) bool {
		was, existed := settled[port.Key]
		return port.Component == componentName && existed && was.Number != port.Number
	})
}

// autoscaledElsewhere finds the counts that would not change, because a plan leaves them to any autoscaler.
func autoscaledElsewhere(situation source.Situation) []finding.Finding {
	recorded, planned := situation.Last.Bundle.ManifestsByRef(), situation.Bundle.ManifestsByRef()
	rescaled := func(ref bundle.Ref) bool {
		return recorded[ref] != nil && planned[ref] != nil && !bundle.SameAt(recorded[ref], planned[ref], "spec", "replicas")
	}
	var findings []finding.Finding
	if situation.Live.Unlisted[kinds.Autoscaler] && slices.ContainsFunc(slices.Collect(maps.Keys(planned)), rescaled) {
		findings = append(findings, finding.Finding{
			Severity: finding.Unknown,
			Message:  "you may not list autoscalers, so there may be one that undoes this count",
			Fix:      "ask an administrator for the right to list horizontalpodautoscalers",
		})
	}
	for _, autoscaler := range situation.Live.OfKind(kinds.Autoscaler) {
		if ref := kinds.ScaleTarget(autoscaler); rescaled(ref) {
			findings = append(findings, finding.Finding{
				Severity: finding.Error,
				Message:  fmt.Sprintf("%s decides the replicas of %s, so this count would have no effect", bundle.RefOf(autoscaler), ref),
				Fix:      "change that autoscaler's limits, or delete it",
			})
		}
	}
	return findings
}

func unfinished(last *release.Revision) []finding.Finding {
	if last.Outcome.Complete() {
		return nil
	}
	return []finding.Finding{{
		Severity: finding.Warning,
		Message:  fmt.Sprintf("revision %d (%s) was not finished, and this run also makes the changes that it left", last.Number, last.Action),
		Fix:      "to drop those changes, roll back first",
	}}
}
