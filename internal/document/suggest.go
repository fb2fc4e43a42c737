package document

import (
	"fmt"
	"slices"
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

// Hint ends a message about an unknown word with the likely one, or else with all that would do.
func Hint(word string, candidates []string) string {
	const maxListed = 20
	if best := Suggest(word, candidates); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	if len(candidates) == 0 || len(candidates) > maxListed {
		return ""
	}
	return "; use one of " + strings.Join(candidates, ", ")
}

// KeyHints are what a format knows about keys that are wrong without being misspelt.
type KeyHints struct {
	// Synonyms returns the keys that another tool's key may stand for. It is given in lower case, without "_" and "-".
	Synonyms func(key string) []string
	// Elsewhere returns the place where a key belongs, given those that are known where it was typed, or "".
	Elsewhere func(key string, known []string) string
	// Reference says where to look up the keys of a place that has too many to list.
	Reference string
}

// meant is Suggest for keys.
func (h KeyHints) meant(key string, known []string) string {
	synonyms := h.Synonyms(string(fold(key)))
	if i := slices.IndexFunc(known, func(name string) bool { return slices.Contains(synonyms, name) }); i >= 0 {
		return known[i]
	}
	return Suggest(key, known)
}

// explain is Hint for keys.
func (h KeyHints) explain(key string, known []string) string {
	if meant := h.meant(key, known); meant != "" {
		return fmt.Sprintf("; did you mean %q?", meant)
	}
	if home := h.Elsewhere(key, known); home != "" {
		return "; set it under " + home
	}
	const maxListed = 8
	if len(known) > maxListed {
		return "; " + h.Reference
	}
	return Hint(key, known)
}

// fold makes node_port, node-port and NodePort the same word.
func fold(word string) []rune {
	return slices.DeleteFunc([]rune(strings.ToLower(word)), func(r rune) bool { return r == '_' || r == '-' })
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
