package motor_test

import (
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/motor"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

// inputOf varies the fixture as --set does. A key with no dot is one of motor_deploy_config, and a leading dot is the top level.
func inputOf(t testing.TB, generation string, assignments ...string) motor.Input {
	t.Helper()
	scripts, err := motor.ReadCheckout(motorfixture.Checkout(generation))
	if err != nil {
		t.Fatal(err)
	}
	input := motor.Input{
		UserConfig: motor.File{Name: "user_config.json", Text: motorfixture.UserConfig},
		Env:        motor.File{Name: "env.json", Text: motorfixture.Env},
		Scripts:    scripts,
	}
	for _, assignment := range assignments {
		if path, _, _ := strings.Cut(assignment, "="); !strings.Contains(path, ".") {
			assignment = motor.DeploySection + "." + assignment
		}
		input.Assignments = append(input.Assignments, strings.TrimPrefix(assignment, "."))
	}
	return input
}

func parse(t testing.TB, input motor.Input) *motor.Config {
	t.Helper()
	cfg, err := motor.Parse(input)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func render(t testing.TB, input motor.Input, memory bundle.Memory) *bundle.Bundle {
	t.Helper()
	b, err := parse(t, input).Render(memory)
	if err != nil {
		t.Fatal(err)
	}
	return b
}
