package motor

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/motor/jsondoc"
)

// setFlag stands for the file's name in the place of a value from the command line.
const setFlag = "--set"

// report gathers what is wrong with the input, so that one run names all of it.
type report struct {
	problems document.Problems
	warnings []string
}

// open parses a file and returns its top-level object, or nil after reporting why not.
func (r *report) open(file File) *section {
	root, err := jsondoc.Parse(file.Text)
	if syntax, ok := errors.AsType[*jsondoc.Error](err); ok {
		r.problems.Addf(bundle.Origin{File: file.Name, Line: syntax.Line}, "%s", syntax.Cause)
		return nil
	}
	if root.Kind != jsondoc.Object {
		r.problems.Addf(bundle.Origin{File: file.Name, Line: root.Line}, "the file must hold a JSON object")
		return nil
	}
	return &section{node: root, origin: bundle.Origin{File: file.Name, Line: root.Line}, report: r}
}

// assign applies the values of --set.
func (s *section) assign(assignments []string) {
	for _, assignment := range assignments {
		if path, text, ok := strings.Cut(assignment, "="); !ok || !utf8.ValidString(assignment) {
			s.report.problems.Addf(bundle.Origin{File: setFlag}, "takes path=value, as in %s.p_instances_num=2", DeploySection)
		} else if !strings.Contains(path, ".") && s.node.Get(path) == nil && !strings.HasPrefix(text, "{") {
			s.report.problems.Addf(bundle.Origin{File: setFlag, Path: path}, "the file has no such section; did you mean %s.%s?", DeploySection, path)
		} else if err := s.node.Assign(path, text); err != nil {
			s.report.problems.Addf(bundle.Origin{File: setFlag, Path: path}, "%v", err)
		}
	}
}
