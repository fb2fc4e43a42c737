package config

import (
	"strings"
	"unicode/utf8"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// maxValues is many times what a real config has. Each workload's digest reads them all.
const maxValues = 10000

// report gathers what is wrong with the input, so that one run names all of it.
type report struct {
	problems document.Problems
	warnings []string
}

// open parses a file and returns its top-level object, or nil after reporting why not.
func (r *report) open(file File) *section {
	root := document.ParseJSON(file.Name, file.Text, &r.problems)
	if root == nil {
		return nil
	}
	origin := root.Place.Origin("")
	switch values, _ := root.Size(); {
	case values > maxValues:
		r.problems.Addf(origin, "the file holds more than the limit of %d values", maxValues)
	case root.Kind != document.Map:
		r.problems.Addf(origin, "the file must hold a JSON object")
	default:
		return &section{node: root, origin: origin, report: r}
	}
	return nil
}

// assign applies the values of --set.
func (s *section) assign(assignments []string) {
	for _, assignment := range assignments {
		path, text, hasValue := strings.Cut(assignment, "=")
		at := bundle.Origin{File: document.SetFlag, Path: path}
		isNewTopLevelKey := !strings.Contains(path, ".") && s.node.Get(path) == nil
		switch {
		case !hasValue || !utf8.ValidString(assignment):
			s.report.problems.Addf(bundle.Origin{File: document.SetFlag}, "takes path=value, as in %s.p_instances_num=2", DeploySection)
		case isNewTopLevelKey && !strings.HasPrefix(text, "{"):
			s.report.problems.Addf(at, "the file has no such section; did you mean %s.%s?", DeploySection, path)
		default:
			if err := document.AssignJSON(s.node, path, text); err != nil {
				s.report.problems.Addf(at, "%v", err)
			}
		}
	}
}
