package component

import (
	"encoding/json"
	"fmt"
	"strings"
)

// UnmarshalSwitch reads a key that takes true, false or a map of settings.
func UnmarshalSwitch(data []byte, off *bool, settings any) error {
	if data[0] == '{' {
		return json.Unmarshal(data, settings)
	}
	switch strings.ToLower(strings.Trim(string(data), `"`)) {
	case "true", "yes", "on":
	case "false", "no", "off":
		*off = true
	default:
		return fmt.Errorf("must be true, false or a map of settings, not %s", data)
	}
	return nil
}
