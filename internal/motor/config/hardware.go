package config

import (
	"slices"
	"strings"
)

// Family is a generation of Ascend hardware.
type Family string

// The families.
const (
	A2 Family = "A2"
	A3 Family = "A3"
	A5 Family = "A5"
)

// Hardware is what a hardware_type means to the scheduler.
type Hardware struct {
	Name            string
	Family          Family
	AcceleratorType string
	SchedulePolicy  string
}

func hardwareTypes() []Hardware {
	atlas := func(name, policy string) Hardware { return Hardware{name, A5, name, policy} }
	return []Hardware{
		{"800I_A2", A2, "module-910b-8", ""},
		{"800T_A2", A2, "module-910b-8", ""},
		{"800I_A3", A3, "module-a3-16", ""},
		{"800T_A3", A3, "module-a3-16", ""},
		atlas("350-Atlas-8", "chip1-node8"),
		atlas("350-Atlas-16", "chip1-node16"),
		atlas("350-Atlas-4p-8", "chip4-node8"),
		atlas("350-Atlas-4p-16", "chip4-node16"),
		atlas("850-Atlas-8p-8", "chip8-node8"),
		atlas("850-SuperPod-Atlas-8", "chip8-node8-sp"),
		atlas("950-SuperPod-Atlas-8", "chip8-node8-ra64-sp"),
		{"Ascend950", A5, "", "chip8-node8"},
		{"Ascend950-Pod16", A5, "", "chip8-node8"},
	}
}

func readHardware(deploy *section) Hardware {
	const key = "hardware_type"
	types := hardwareTypes()
	names := make([]string, len(types))
	for i, h := range types {
		names[i] = h.Name
	}
	if deploy.require(key, `"800I_A3"`) && deploy.blank(key) {
		deploy.errorf(key, "is empty; choose one of %s", strings.Join(names, ", "))
	}
	if i := slices.Index(names, deploy.oneOf(key, names...)); i >= 0 {
		return types[i]
	}
	return Hardware{}
}
