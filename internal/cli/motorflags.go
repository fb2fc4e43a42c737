package cli

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mlplat/kubectl-mlplat/internal/motor"
)

// motorFlags are the input flags of MindIE Motor's deploy.py, and --motor-dir.
type motorFlags struct {
	configDir, userConfig, env aliasedFlag
	checkout                   string
}

// aliasedFlag is a path flag that deploy.py has two names for.
type aliasedFlag struct{ long, short *pflag.Flag }

func (f *motorFlags) register(cmd *cobra.Command, flags *pflag.FlagSet) {
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	files := cobra.FixedCompletions([]string{"json"}, cobra.ShellCompDirectiveFilterFileExt)
	add := func(name, usage string, value *string, complete cobra.CompletionFunc) *pflag.Flag {
		flags.StringVar(value, name, "", usage)
		cmd.Flags().AddFlag(flags.Lookup(name))
		completeFlag(cmd, name, complete)
		return flags.Lookup(name)
	}
	aliased := func(long, short, usage string, complete cobra.CompletionFunc) aliasedFlag {
		flag := aliasedFlag{add(long, usage+" (also --"+short+")", new(""), complete), add(short, "", new(""), complete)}
		flag.short.Hidden = true
		return flag
	}
	f.configDir = aliased("config-dir", "dir", "Folder with MindIE Motor's user_config.json and env.json, in place of -f", folders)
	f.userConfig = aliased("user-config-path", "config", "Motor's user_config.json, in place of -f", files)
	f.env = aliased("env-config-path", "env", "Motor's env.json, if it is not beside user_config.json", files)
	add("motor-dir", "Motor checkout with the startup scripts (default: found from the current folder or the config's)", &f.checkout, folders)
}

// paths returns the flags' values. With typedOnly, the user's settings supply only --motor-dir.
func (f *motorFlags) paths(typedOnly bool) motor.Paths {
	return motor.Paths{
		ConfigDir:  f.configDir.value(typedOnly),
		UserConfig: f.userConfig.value(typedOnly),
		Env:        f.env.value(typedOnly),
		Checkout:   f.checkout,
	}
}

func (f aliasedFlag) value(typedOnly bool) string {
	switch {
	case f.long.Changed:
		return f.long.Value.String()
	case f.short.Changed:
		return f.short.Value.String()
	case typedOnly:
		return ""
	default:
		return cmp.Or(f.long.Value.String(), f.short.Value.String())
	}
}

// noStepFlag adds deploy.py's --nostep to a command that has --wait. That display is the only waiting that the script does.
func noStepFlag(cmd *cobra.Command) {
	cmd.Flags().BoolFunc("nostep", "Same as --wait=false, as Motor's deploy.py spells it", func(value string) error {
		noStep, err := strconv.ParseBool(value)
		if err != nil || !noStep {
			return err
		}
		return cmd.Flags().Set("wait", "false")
	})
}
