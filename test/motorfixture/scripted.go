package motorfixture

import (
	"regexp"
	"strings"
)

var runID = regexp.MustCompile(`[0-9]{13}[0-9a-f]{8}$`)

// AsIfScripted edits a manifest of ours into one like those of Motor's deploy.py: without our labels,
// annotations and rollout settings, and with ids that no render would give.
func AsIfScripted(content any) {
	switch content := content.(type) {
	case []any:
		for _, item := range content {
			AsIfScripted(item)
		}
	case map[string]any:
		for key, value := range content {
			text, isText := value.(string)
			switch {
			case strings.HasPrefix(key, "app.kubernetes.io/"), strings.HasPrefix(key, "mlplat.io/"), key == "strategy", key == "progressDeadlineSeconds":
				delete(content, key)
			case isText:
				content[key] = strings.ReplaceAll(runID.ReplaceAllString(text, "1780000000000deadbeef"), "_00000000000000", ServiceTime)
			default:
				AsIfScripted(value)
			}
		}
	}
}

// ServiceTime ends the SERVICE_ID that AsIfScripted leaves.
const ServiceTime = "_20260601120000"
