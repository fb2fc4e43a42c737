package motor

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// annotationSettings holds a digest of what a pod reads from the ConfigMap when it starts,
// so that it restarts when those settings change, and only then.
const annotationSettings = bundle.KeyPrefix + "settings"

var parallelism = regexp.MustCompile(`parallel|^(dp|tp|pp)[-_]size$`)

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

func (c *Config) settingsDigest(r *role) string {
	var text strings.Builder
	if r.usesNPUs() {
		fmt.Fprintln(&text, r.pods) // The pods of an instance find their ranks together.
	}
	for _, setting := range c.leaves() {
		if readsAtStart(r, setting) {
			fmt.Fprintln(&text, setting.key(), setting.value)
		}
	}
	for _, name := range functionRoles() {
		if name == common || name == r.name || r.name == allInOne {
			fmt.Fprintln(&text, encoded(c.settingsOf(name)))
		}
	}
	return digest(text.String())
}

// readsAtStart reports whether a running pod would miss a change to this setting.
func readsAtStart(r *role, setting leaf) bool {
	section, key := setting.path[0], setting.path[min(1, len(setting.path)-1)]
	ofEngine := slices.ContainsFunc(engineRoles(), func(name string) bool { return section == sectionOf(name) })
	switch {
	case isReloaded(setting.key()), slices.Contains([]string{"image_name", "additional_labels", "additional_annotations", "npu_chip_name"}, key):
		return false
	case section == DeploySection:
		// Its other keys shape the pod itself. The single container's script starts each instance.
		return key == "tls_config" || r.name == allInOne && isCount(setting.key())
	case r.name == allInOne || section == sectionOf(r.name) || key == "api_config":
		return true
	case ofEngine:
		// Engines exchange KV cache by each other's parallel layout.
		return r.isControl() || isEngine(r.name) && slices.ContainsFunc(setting.path, parallelism.MatchString)
	case section == nodeManagerSection:
		return isEngine(r.name)
	default:
		return section != sectionOf(controller) && section != sectionOf(coordinator)
	}
}

// runID has the form of the id that Motor ends a job's name with: 13 digits and 8 hex digits.
// Motor takes it from the clock, which restarts every engine on every deploy.
func runID(settings string) string {
	number, _ := strconv.ParseUint(settings[:12], 16, 64) // It is a digest.
	return fmt.Sprintf("%013d%s", number%1e13, settings[12:])
}
