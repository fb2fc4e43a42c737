package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// kubectlCompleter is the program that kubectl looks for on PATH, as kubectl_complete-mlplat.
const kubectlCompleter = `#!/bin/sh
exec kubectl mlplat __complete "$@"
`

func newCompletion() *cobra.Command {
	return &cobra.Command{
		Use:   "completion kubectl|bash|zsh|fish|powershell",
		Short: "Print a shell completion script",
		Long: `Print a completion script.

"kubectl" prints the helper through which kubectl 1.26 and later completes "kubectl mlplat ...".
The shells' names print scripts for running the program directly, as kubectl-mlplat.`,
		Example: `  # Complete "kubectl mlplat ..." wherever kubectl's own completion works
  kubectl mlplat completion kubectl > ~/.local/bin/kubectl_complete-mlplat
  chmod +x ~/.local/bin/kubectl_complete-mlplat`,
		ValidArgs: []string{"kubectl", "bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The scripts only call back into the program, so all that they need is its name.
			program, out := &cobra.Command{Use: "kubectl-mlplat"}, cmd.OutOrStdout()
			switch args[0] {
			case "bash":
				return program.GenBashCompletionV2(out, true)
			case "zsh":
				return program.GenZshCompletion(out)
			case "fish":
				return program.GenFishCompletion(out, true)
			case "powershell":
				return program.GenPowerShellCompletionWithDesc(out)
			default:
				_, err := fmt.Fprint(out, kubectlCompleter)
				return err
			}
		},
	}
}
