package ui

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v2"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/phrase"
)

// Manifests prints objects as a stream of "yaml" documents, or as one "json" List.
func Manifests(w io.Writer, format string, objects []bundle.Object) error {
	if format == "json" {
		list := struct {
			APIVersion string           `json:"apiVersion"`
			Kind       string           `json:"kind"`
			Items      []map[string]any `json:"items"`
		}{APIVersion: "v1", Kind: "List"}
		for _, object := range objects {
			list.Items = append(list.Items, object.Manifest.Object)
		}
		return Encode(w, format, list)
	}
	out := bufio.NewWriter(w)
	for _, object := range objects {
		fmt.Fprintln(out, "---")
		if err := encodeManifest(out, format, object); err != nil {
			return err
		}
	}
	return out.Flush()
}

// encodeManifest calls the emitter behind sigs.k8s.io/yaml itself. That package goes by way of JSON text,
// which costs more than the rest of a render and alters a few control characters.
func encodeManifest(w io.Writer, format string, object bundle.Object) error {
	if format == "json" {
		return Encode(w, format, object.Manifest.Object)
	}
	text, err := yaml.Marshal(object.Manifest.Object)
	if err != nil {
		return fmt.Errorf("printing %s: %w", object.Ref(), err)
	}
	_, err = w.Write(text)
	return err
}

// SaveManifests writes each object to <kind>-<name>.<format> in folder. It removes nothing,
// but warns of other manifests there, which "kubectl apply -f" on the folder would pick up too.
func (s Streams) SaveManifests(folder, format string, objects []bundle.Object) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return fmt.Errorf("creating the output folder: %w", err)
	}
	written := map[string]bool{}
	for _, object := range objects {
		var content bytes.Buffer
		if err := encodeManifest(&content, format, object); err != nil {
			return err
		}
		name := strings.ToLower(object.Ref().Kind) + "-" + object.Manifest.GetName() + "." + format
		if err := os.WriteFile(filepath.Join(folder, name), content.Bytes(), 0o644); err != nil {
			return err
		}
		written[name] = true
	}
	s.Notef("Wrote %s to %s", phrase.Count(len(written), "file"), folder)

	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		if !written[entry.Name()] && (extension == ".yaml" || extension == ".json") {
			s.Warnf("%s is not part of this render; remove it if an earlier one left it", filepath.Join(folder, entry.Name()))
		}
	}
	return nil
}
