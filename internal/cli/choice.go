package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}

// choiceFlag adds a flag that takes, and completes to, the allowed words. Its default is what value holds.
func choiceFlag(cmd *cobra.Command, value *string, name, shorthand, usage string, allowed ...string) {
	cmd.Flags().VarP(choice{value: value, allowed: allowed}, name, shorthand, usage+": "+strings.Join(allowed, "|"))
	completeFlag(cmd, name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

// outputFlag adds -o.
func outputFlag(cmd *cobra.Command, value *string, formats ...string) {
	choiceFlag(cmd, value, "output", "o", "Output format", formats...)
}

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	// It fails only for a flag that was never added, which any run of the command would show.
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}
