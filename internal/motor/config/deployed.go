package config

import (
	"errors"
	"slices"
	"strings"
)

// Deployed returns the config of a service that Motor's own deployer made, given its ConfigMap's data.
// Where that lacks scripts or env functions, as after some of that deployer's updates, c's stand in.
func (c *Config) Deployed(data map[string]string) (*Config, error) {
	if data[UserConfigKey] == "" {
		return nil, errors.New("it holds no " + UserConfigKey)
	}
	input := Input{UserConfig: File{Name: UserConfigKey, Text: data[UserConfigKey]}, Env: c.Input.Env, Scripts: c.Input.Scripts}
	if scripts, complete := deployedScripts(data); complete {
		input.Scripts = scripts
	}
	deployed, err := Parse(input)
	if err != nil {
		return nil, err
	}
	if _, renumbered := deployed.RenumberedVolume(); renumbered {
		input.UserConfig.Text = deployed.withoutDisabledStorage()
		if deployed, err = Parse(input); err != nil {
			return nil, err
		}
	}
	functions := deployed.functionsIn(data)
	for name, variables := range functions {
		if name != common {
			// Each function repeats the forced variables, unless its own section sets them.
			variables = slices.DeleteFunc(variables, func(v variable) bool { return c.isForced(v) && slices.Contains(functions[common], v) })
		}
		deployed.env[name] = variables
	}
	return deployed, nil
}

// ServiceID returns the id that the env functions of a deployed service carry, or "".
func (c *Config) ServiceID() string {
	var id string
	for _, v := range c.env[common] {
		if v.name == serviceIDVariable {
			id = strings.Trim(v.word, `"`)
		}
	}
	return id
}
