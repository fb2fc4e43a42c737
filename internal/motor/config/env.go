package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// EnvFile is the usual name of the file that holds the pods' variables.
	EnvFile = "env.json"

	common            = "common"
	serviceIDVariable = "SERVICE_ID"
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// environment is env.json, by role. Its values reach the pods as shell functions in the startup
// scripts, not as pod env: they are set after the CANN environment, and may refer to it.
type environment map[string][]variable

type variable struct {
	name string
	// word is the value as the shell will read it.
	word string
}

func envSectionOf(name string) string {
	if name == common || name == KVConductor || name == MFStore {
		return "motor_" + Snake(name) + "_env"
	}
	return "motor_" + strings.TrimPrefix(strings.TrimSuffix(sectionOf(name), "_config"), "motor_") + "_env"
}

// functionRoles are the roles that the scripts of any version call a function for.
func functionRoles() []string {
	return []string{common, Controller, Coordinator, Encode, Prefill, Decode, Union, KVPool, KVStore, KVConductor, MFStore}
}

func (c *Config) readEnv(file *section) {
	c.env, c.envText = environment{}, file.node.IndentedJSON()
	switch {
	case file.node.Get(DeploySection) != nil:
		file.errorf(DeploySection, "this is Motor's %s, where its %s is needed", UserConfigKey, EnvFile)
	case file.node.Get("apiVersion") != nil:
		file.errorf("apiVersion", "this is a Kubernetes manifest or a stack file, not Motor's %s", EnvFile)
	}
	for _, name := range functionRoles() {
		c.env[name] = c.readVariables(file.section(envSectionOf(name)))
	}
	if c.Runs(Union) && !file.has(envSectionOf(Union)) {
		c.env[Union] = c.env[Prefill]
	}
	for _, name := range []string{KVPool, KVStore} {
		if name != c.KVRole() && c.Runs(c.KVRole()) && len(c.env[name]) > 0 {
			file.warnf(envSectionOf(name), "has no effect; this version of Motor reads %s", envSectionOf(c.KVRole()))
		}
	}
	if c.Generation == June && len(c.env[MFStore]) > 0 {
		file.warnf(envSectionOf(MFStore), "has no effect; this version of Motor never reads it")
	}

	shared := file.section(envSectionOf(common))
	if !shared.has("CANN_INSTALL_PATH") {
		shared.warnf("CANN_INSTALL_PATH", `is not set, and Motor's scripts need it; the usual value is "/usr/local/Ascend"`)
	}
	if value := shared.get("MOTOR_ENABLE_IPC_HOST"); value != nil {
		text := strings.ToLower(strings.TrimSpace(value.Text))
		c.HostIPC = text == "1" || text == "true"
		if !c.HostIPC && text != "0" && text != "false" {
			shared.errorf(value.Key, "must be 1, true, 0 or false, not %s", describe(value))
		}
	}
	file.get("version")
	file.noteUnknownKeys()
}

func (c *Config) readVariables(s *section) []variable {
	var variables []variable
	for _, member := range s.node.Members() {
		switch {
		case !variableName.MatchString(member.Key):
			s.errorf(member.Key, "is not a variable name; use letters, digits and underscores")
		case strings.ContainsRune(member.Text, 0):
			s.errorf(member.Key, "holds a NUL character, which no variable can")
		case unclosedExpansion(member.Text):
			s.errorf(member.Key, "opens a $(, ${ or $[ that the startup script could not close")
		case member.Key == "ASCEND_GLOBAL_RESOURCE_CONFIG" && c.Hardware.Family == A5 && hostNIC.MatchString(member.JSON()):
			s.unsupported(member.Key, "A5 host-NIC pods (uboe, ub_ctp or ub_rtp devices)")
		}
		variables = append(variables, variable{member.Key, shellWord(member)})
	}
	return variables
}

// overlay replaces variables in place and appends new ones, so that references keep their order.
func overlay(base, over []variable) []variable {
	result := slices.Clone(base)
	positions := map[string]int{}
	for i, v := range result {
		positions[v.name] = i
	}
	for _, v := range over {
		if i, set := positions[v.name]; set {
			result[i] = v
		} else {
			result = append(result, v)
		}
	}
	return result
}

// forcedVariables replace any of the same name in the common section.
func (c *Config) forcedVariables(serviceID string) []variable {
	return []variable{
		{"ENGINE_TYPE", quoteLiteral(cmp.Or(c.EngineType, "Unknown"))},
		{"MODEL_NAME", quoteLiteral(c.modelName)},
		{"NORTH_PLATFORM", quoteLiteral(cmp.Or(c.document.Get("north_config", "name").Scalar(), "None"))},
		{serviceIDVariable, quoteLiteral(serviceID)},
	}
}

// settingsOf returns what env.json adds for a role, keyed like motor_common_env.NAME. It leaves out
// what makes no difference, so that the file and the functions that were made of it give the same.
func (c *Config) settingsOf(name string) map[string]string {
	shared := map[string]string{}
	for _, v := range c.env[common] {
		shared[v.name] = v.word
	}
	settings := map[string]string{}
	for _, v := range c.env[name] {
		matters := shared[v.name] != v.word
		if name == common {
			matters = !c.isForced(v)
		}
		if matters {
			settings[envSectionOf(name)+"."+v.name] = strings.Trim(v.word, `"`)
		}
	}
	return settings
}

func (c *Config) isForced(v variable) bool {
	return slices.ContainsFunc(c.forcedVariables(""), func(forced variable) bool { return forced.name == v.name })
}

// function writes the shell function that a role's script calls.
func (c *Config) function(name, serviceID string) string {
	variables := overlay(c.env[common], c.forcedVariables(serviceID))
	if name != common {
		variables = overlay(variables, c.env[name])
	}
	var text strings.Builder
	fmt.Fprintln(&text, functionHeader(name))
	for _, v := range variables {
		fmt.Fprintf(&text, "    export %s=%s\n", v.name, v.word)
	}
	return text.String() + "}\n"
}

func functionHeader(name string) string { return "function set_" + Snake(name) + "_env() {" }
