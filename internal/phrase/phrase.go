// Package phrase words numbers for messages.
package phrase

import "fmt"

// Count gives "1 pod" or "2 pods".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
