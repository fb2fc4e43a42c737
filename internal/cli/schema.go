package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/stack"
)

func newSchema(env *env) *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the stack file's JSON Schema",
		Long: `Print the JSON Schema from which editors complete and check a stack file.

Editors find it through the file's first line, which init writes:
  # yaml-language-server: $schema=` + stack.SchemaFile,
		Example: `  # Refresh the editor's copy after upgrading the plugin
  kubectl mlplat schema > ` + stack.SchemaFile,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprint(env.Out, stack.Schema())
			return err
		},
	}
}
