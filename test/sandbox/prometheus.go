package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
)

// prometheusVersion is the newest that conda-forge has.
const prometheusVersion = "2.34"

// Prometheus returns the path of a real Prometheus: the one on PATH, or else conda-forge's, from the user's cache.
func Prometheus(ctx context.Context, progress io.Writer) (string, error) {
	if path, err := exec.LookPath("prometheus"); err == nil {
		return path, nil
	}
	bin, err := cached(ctx, "prometheus-"+prometheusVersion, func(prefix string) error {
		conda := findConda()
		if conda == "" {
			return errors.New("install it (Debian's package is prometheus), or micromamba, which can fetch it")
		}
		fmt.Fprintf(progress, "Installing Prometheus %s from conda-forge into %s (once).\n", prometheusVersion, prefix)
		return condaCreate(ctx, conda, prefix, "prometheus="+prometheusVersion)
	})
	if err != nil {
		return "", fmt.Errorf("getting Prometheus: %w", err)
	}
	return filepath.Join(bin, "prometheus"), nil
}
