package config

import "fmt"

// The names below follow from the user's settings, so they are checked with those.

const (
	// WholeService is the only component in infer_service_set mode, where one object holds all roles.
	WholeService = "motor"
	// SetName is that of Motor's InferServiceSet, whatever the engine.
	SetName = "vllm"
	// LabelApp selects the pods of a workload.
	LabelApp = "app"
)

// ComponentOf names the component that a role belongs to.
func (c *Config) ComponentOf(name string) string {
	if c.InSet(name) {
		return WholeService
	}
	return name
}

// AppOf is the app label of a role's pods. Engine Deployments have one each instead.
func (c *Config) AppOf(name string) string {
	switch {
	case name == AllInOne:
		return c.JobID + "-" + AllInOne
	case IsEngine(name):
		return c.EngineName()
	default:
		return "mindie-motor-" + name
	}
}

// EngineName names the engines' container, and starts the names of their Deployments.
func (c *Config) EngineName() string {
	switch {
	case c.Mode == ModeSet:
		return SetName
	case c.EngineType == "vllm" || c.EngineType == SGLang:
		return c.EngineType
	default:
		return "mindie-server"
	}
}

// OperatorName is the name that the operator gives a role's Service.
func OperatorName(role, service string) string {
	return fmt.Sprintf("%s-%s-0-%s", service, SetName, role)
}

// InSet reports whether the operator makes a role's objects. The MF store stands beside the set,
// because the engines look for it under its plain name.
func (c *Config) InSet(name string) bool { return c.Mode == ModeSet && name != MFStore }

// LiveName is the name that a role's Service has in the cluster.
func (c *Config) LiveName(name, service string) string {
	if c.InSet(name) {
		return OperatorName(name, service)
	}
	return service
}

// Host is the DNS name of a role's Service.
func (c *Config) Host(name, service string) string {
	return c.LiveName(name, service) + "." + c.JobID + ".svc.cluster.local"
}
