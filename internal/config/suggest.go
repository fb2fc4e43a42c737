package config

import (
	"fmt"
	"strings"
)

// Suggest returns the candidate that word is most likely a misspelling of, or "".
func Suggest(word string, candidates []string) string {
	typed := fold(word)
	best, bestDistance := "", min(3, max(1, len(typed)/3))+1
	for _, candidate := range candidates {
		known := fold(candidate)
		if max(len(known)-len(typed), len(typed)-len(known)) >= bestDistance {
			continue
		}
		if distance := editDistance(typed, known); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// hint ends a message about an unknown word with the likely one, or else with all that would do.
func hint(word string, candidates []string) string {
	const maxListed = 30
	if best := Suggest(word, candidates); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	if len(candidates) == 0 || len(candidates) > maxListed {
		return ""
	}
	return "; use one of " + strings.Join(candidates, ", ")
}

// fold makes node_port, node-port and NodePort the same word.
func fold(word string) []rune {
	return []rune(strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(word)))
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
