package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/registry"
)

// givesConsent reports whether a flag agrees to something that cannot be undone. Those must be typed each time.
func givesConsent(flag string) bool {
	return slices.Contains([]string{"yes", "delete-data", "adopt", "force-conflicts"}, flag) ||
		slices.ContainsFunc(registry.Consents(), func(consent check.Consent) bool { return consent.Flag == flag })
}

// applySettings gives each flag that was not typed its value from MLPLAT_<FLAG>, else from the user's settings file.
func applySettings(cmd *cobra.Command) error {
	settings, err := readSettings(cmd.Root())
	if err != nil {
		return err
	}
	var problems []error
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed || flag.Name == "help" || !settings.IsSet(flag.Name) {
			return
		}
		place := "MLPLAT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if os.Getenv(place) == "" {
			place = settings.ConfigFileUsed() + ": " + flag.Name
		}
		if givesConsent(flag.Name) {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s is ignored: --%s gives consent, so it must be on the command line\n", place, flag.Name)
			return
		}
		values := []string{settings.GetString(flag.Name)}
		if _, isList := settings.Get(flag.Name).([]any); isList {
			values = settings.GetStringSlice(flag.Name)
		}
		if flag.Name == "skip-check" && strings.Contains(strings.Join(values, ","), "ownership") {
			problems = append(problems, fmt.Errorf("%s: skipping ownership takes over other people's objects, so it must be on the command line", place))
			return
		}
		for _, value := range values {
			// A default for -o holds for the commands that have that format.
			if err := flag.Value.Set(value); err != nil && flag.Name != "output" {
				problems = append(problems, fmt.Errorf("%s: invalid value %q: %w", place, value, err))
			}
		}
	})
	return errors.Join(problems...)
}

func readSettings(root *cobra.Command) (*viper.Viper, error) {
	settings := viper.New()
	settings.SetEnvPrefix("MLPLAT")
	settings.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	settings.AutomaticEnv()
	// Only the user's own folder is read: a checkout must not be able to point a run at another cluster.
	folder, err := os.UserConfigDir()
	if err != nil || !filepath.IsAbs(folder) {
		return settings, nil
	}
	path := filepath.Join(folder, "kubectl-mlplat", "settings.yaml")
	settings.SetConfigFile(path)
	if err := settings.ReadInConfig(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, key := range settings.AllKeys() {
		if strings.Contains(key, "_") || !hasFlag(root, key) {
			return nil, fmt.Errorf("%s: %s is not the name of a flag; keys are spelled like on-conflict", path, key)
		}
	}
	return settings, nil
}

func hasFlag(cmd *cobra.Command, name string) bool {
	return cmd.Flag(name) != nil || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return hasFlag(sub, name) })
}
