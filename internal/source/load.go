package source

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/config"
	"github.com/mlplat/kubectl-mlplat/internal/document"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/release"
)

// Request is what the command line says about the input.
type Request struct {
	Files []document.File
	Motor MotorPaths
	// Assignments are the values of --set.
	Assignments []string
	// Namespace is the value of -n, or "".
	Namespace string
	// Fallback gives the kubeconfig's namespace. It is called only if nothing else names one.
	Fallback func() (string, error)
}

// Load reads the files in whichever format they are in.
func Load(request Request) (Source, error) {
	if request.isMotor() {
		return loadMotor(request)
	}
	if request.Motor.Env != "" {
		return nil, exit.Errorf(exit.Usage, "--env-config-path goes with Motor's user_config.json; a stack file takes env under each component")
	}
	return loadStack(request)
}

// Identify returns the release that the files describe. For Motor that needs neither env.json nor a checkout.
func Identify(request Request) (name, namespace string, err error) {
	if request.isMotor() {
		id, err := identifyMotor(request)
		return id, id, err
	}
	stack, err := loadStack(request)
	if err != nil {
		return "", "", err
	}
	name, namespace = stack.Release()
	return name, namespace, nil
}

// Restore makes a Source from what a revision recorded.
func Restore(input release.Input) (Source, error) {
	switch input.Kind {
	case stackKind:
		cfg := &config.Config{}
		if err := json.Unmarshal(input.Config, cfg); err != nil {
			return nil, fmt.Errorf("reading the stored configuration: %w", err)
		}
		return &stack{cfg: cfg}, nil
	case motorKind:
		return restoreMotor(input)
	default:
		return nil, fmt.Errorf("the stored configuration is of the unknown kind %q; upgrade the plugin", input.Kind)
	}
}

// namespace returns the one that the input names at origin, else -n, else the kubeconfig's.
// An -n that contradicts the input is an error, since either choice would surprise someone.
func (r Request) namespace(named string, origin bundle.Origin) (string, error) {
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
