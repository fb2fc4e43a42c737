package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var parallelism = regexp.MustCompile(`parallel|^(dp|tp|pp)[-_]size$`)

// Digest is 20 hex digits of the text's SHA-256.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

// SettingsDigest covers what a role's pods read from the ConfigMap when they start.
func (c *Config) SettingsDigest(r *Role) string {
	var text strings.Builder
	if r.UsesNPUs() {
		fmt.Fprintln(&text, r.Pods) // The pods of an instance find their ranks together.
	}
	for _, setting := range c.leaves() {
		if readsAtStart(r, setting) {
			fmt.Fprintln(&text, setting.key(), setting.value)
		}
	}
	for _, name := range functionRoles() {
		if name == common || name == r.Name || r.Name == AllInOne {
			fmt.Fprintln(&text, SortedJSON(c.settingsOf(name)))
		}
	}
	return Digest(text.String())
}

// readsAtStart reports whether a running pod would miss a change to this setting.
func readsAtStart(r *Role, setting leaf) bool {
	section, key := setting.path[0], setting.path[min(1, len(setting.path)-1)]
	ofEngine := slices.ContainsFunc(EngineRoles(), func(name string) bool { return section == sectionOf(name) })
	switch {
	case isReloaded(setting.key()), slices.Contains([]string{"image_name", "additional_labels", "additional_annotations", "npu_chip_name"}, key):
		return false
	case section == DeploySection:
		// Its other keys shape the pod itself. The single container's script starts each instance.
		startsInstances := r.Name == AllInOne && isCount(setting.key())
		return key == "tls_config" || startsInstances
	case r.Name == AllInOne || section == sectionOf(r.Name) || key == "api_config":
		return true
	case ofEngine:
		// Engines exchange KV cache by each other's parallel layout.
		isLayout := slices.ContainsFunc(setting.path, parallelism.MatchString)
		return r.IsControl() || (IsEngine(r.Name) && isLayout)
	case section == nodeManagerSection:
		return IsEngine(r.Name)
	default:
		return section != sectionOf(Controller) && section != sectionOf(Coordinator)
	}
}

// SortedJSON is the JSON of content that came from JSON, with its keys sorted.
func SortedJSON(content any) string {
	text, _ := json.Marshal(content)
	return string(text)
}
