package sizing

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/fit"
	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
	"github.com/mlplat/kubectl-mlplat/internal/lookup/hub"
)

// IsPath reports whether a user means a model on this machine rather than one on a hub.
func IsPath(model string) bool {
	_, err := os.Stat(model)
	return err == nil || filepath.IsAbs(model) || strings.HasPrefix(model, ".") || strings.HasSuffix(model, ".gguf")
}

// ReadModel reads the model that a user names on the command line.
func ReadModel(ctx context.Context, client hub.Client, model string, engine fit.Engine) (checkpoint.Files, error) {
	if IsPath(model) {
		return hub.ReadPath(model, engine.Name == fit.LlamaCPP)
	}
	return client.Find(ctx, hub.ModelOf(model, engine))
}

// ModelLines are the keys that name the model in a stack file in folder. One on this machine must be put on a volume.
func ModelLines(model, folder string) []string {
	if !IsPath(model) {
		return []string{"model: " + Quote(model)}
	}
	location, _ := filepath.Abs(strings.TrimSuffix(model, "config.json"))
	name := filepath.Base(location)
	folder, _ = filepath.Abs(folder)
	if relative, err := filepath.Rel(folder, location); err == nil && filepath.IsLocal(relative) {
		location = relative
	}
	return []string{
		"model: " + Quote(strings.TrimSuffix(name, ".gguf")),
		"modelInfo: " + Quote(filepath.ToSlash(location)),
		"weights: {claim: ml-models, path: " + Quote(name) + "} # where the cluster has these files",
	}
}
