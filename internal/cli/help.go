package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// addGroup adds commands under one heading of the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

// shortenGlobalFlags keeps two dozen connection flags from burying each command's own. The root's help still lists them.
func shortenGlobalFlags(root *cobra.Command) {
	const all = "Global Flags:\n{{.InheritedFlags.FlagUsages | trimTrailingWhitespaces}}"
	const brief = `It also takes kubectl's flags, such as -n, --context, --kubeconfig and -v. "{{.Root.CommandPath}} --help" lists them.`
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), all, brief, 1))
}
