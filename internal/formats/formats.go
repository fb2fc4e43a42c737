// Package formats tells which format the input is in, a stack file or Motor's files, and opens it as a Source.
package formats

import (
	"fmt"

	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/motor"
	"github.com/mlplat/kubectl-mlplat/internal/release"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

// Request is what the command line says about the input, in either format.
type Request struct {
	source.Request
	Motor motor.Paths
}

// Load reads the files in whichever format they are in.
func Load(request Request) (source.Source, error) {
	if files := motor.Request(request); files.IsMotor() {
		return files.Load()
	}
	if request.Motor.Env != "" {
		return nil, exit.Errorf(exit.Usage, "--env-config-path goes with Motor's user_config.json; a stack file takes env under each component")
	}
	return stack.Load(request.Request)
}

// Identify returns the release that the files describe. For Motor that needs neither env.json nor a checkout.
func Identify(request Request) (name, namespace string, err error) {
	if files := motor.Request(request); files.IsMotor() {
		id, err := files.Identify()
		return id, id, err
	}
	loaded, err := stack.Load(request.Request)
	if err != nil {
		return "", "", err
	}
	name, namespace = loaded.Release()
	return name, namespace, nil
}

// Restore makes a Source from what a revision recorded.
func Restore(input release.Input) (source.Source, error) {
	switch input.Kind {
	case stack.InputKind:
		return stack.Restore(input)
	case motor.InputKind:
		return motor.Restore(input)
	default:
		return nil, fmt.Errorf("the stored configuration is of the unknown kind %q; upgrade the plugin", input.Kind)
	}
}
