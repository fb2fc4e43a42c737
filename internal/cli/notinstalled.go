package cli

import (
	"errors"

	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

// pointToNamespace rewords "no such release" when the stack file in the working folder puts that release elsewhere.
// The run does not go there by itself: a file that nobody named must not redirect a delete.
func pointToNamespace(err error) error {
	missing, ok := errors.AsType[*release.NotInstalledError](err)
	if !ok {
		return err
	}
	file, readErr := document.ReadFile(stack.DefaultFile, "")
	if readErr != nil {
		return err
	}
	name, namespace, readErr := formats.Identify(formats.Request{Request: source.Request{
		Files:    []document.File{file},
		Fallback: func() (string, error) { return missing.Namespace, nil },
	}})
	if readErr != nil || name != missing.Release || namespace == missing.Namespace {
		return err
	}
	return exit.Errorf(exit.CodeOf(err), "there is no release %s in namespace %s; %s puts it in %s, so try -n %[4]s",
		name, missing.Namespace, stack.DefaultFile, namespace)
}
