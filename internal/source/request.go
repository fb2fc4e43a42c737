package source

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
)

// StackAPIVersion starts a stack file, and so tells it from the files of any other format.
const StackAPIVersion = "mlplat/v1"

// Request is what the command line says about the input.
type Request struct {
	Files []document.File
	// Assignments are the values of --set.
	Assignments []string
	// Namespace is the value of -n, or "".
	Namespace string
	// Fallback gives the kubeconfig's namespace. It is called only if nothing else names one.
	Fallback func() (string, error)
}

// ResolveNamespace returns the one that the input names at origin, else -n, else the kubeconfig's.
// An -n that contradicts the input is an error, since either choice would surprise someone.
func (r Request) ResolveNamespace(named string, origin bundle.Origin) (string, error) {
	switch {
	case r.Namespace != "" && len(validation.IsDNS1123Label(r.Namespace)) > 0:
		return "", exit.Errorf(exit.Usage, "--namespace %q is not a valid name: use up to 63 of a-z, 0-9 and \"-\"", r.Namespace)
	case named != "" && r.Namespace != "" && named != r.Namespace:
		return "", exit.Errorf(exit.Usage, "%s: is %q, but --namespace is %q; drop one of the two", origin, named, r.Namespace)
	case named != "":
		return named, nil
	case r.Namespace != "":
		return r.Namespace, nil
	default:
		return r.Fallback()
	}
}
