// Package phrase words numbers and lists for messages.
package phrase

import (
	"fmt"
	"strings"
)

// Count gives "1 pod" or "2 pods".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Enumerate joins items as a sentence does, and cuts a long list short.
func Enumerate(items []string) string {
	const shown = 4
	switch last := len(items) - 1; {
	case last < 1:
		return strings.Join(items, "")
	case last > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
	default:
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
}
