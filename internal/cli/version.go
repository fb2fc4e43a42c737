package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

// version is set by the linker in a release. Other builds have the version that Go recorded.
var version string

type buildInfo struct {
	Version   string `json:"version"`
	Commit    string `json:"commit,omitempty"`
	GoVersion string `json:"goVersion"`
	Platform  string `json:"platform"`
}

func newVersion(env *env) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print the plugin's version",
		Long:  "Print the plugin's version, without contacting a cluster.",
		Example: `  # Print the version, the commit and the platform for a bug report
  kubectl mlplat version -o yaml`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			build := readBuildInfo()
			if format != "" {
				return ui.Encode(env.Out, format, build)
			}
			_, err := fmt.Fprintf(env.Out, "kubectl-mlplat %s (%s, %s)\n", build.Version, build.GoVersion, build.Platform)
			return err
		},
	}
	outputFlag(cmd, &format, "json", "yaml")
	return cmd
}

func readBuildInfo() buildInfo {
	build := buildInfo{GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	recorded, ok := debug.ReadBuildInfo()
	if !ok {
		recorded = &debug.BuildInfo{}
	}
	build.Version = cmp.Or(version, recorded.Main.Version, "(devel)")
	for _, setting := range recorded.Settings {
		if setting.Key == "vcs.revision" {
			build.Commit = setting.Value
		}
	}
	return build
}
