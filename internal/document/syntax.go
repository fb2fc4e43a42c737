package document

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
)

// TrailingComma is the cause to give for a value that is invalid because it ends in a comma.
const TrailingComma = "a trailing comma; remove it"

// The causes below never quote the line, which may hold a secret.
const (
	smartQuotes  = "typographic (smart) quotes do not quote; use straight ones (\"), around them if they belong to the text"
	codeFence    = "a Markdown code fence; remove it"
	fullWidth    = "a full-width space or punctuation mark; use the ASCII one"
	noBreakSpace = "a no-break space, as pasting from a web page leaves; replace it with a plain space"
)

// explainYAML finds the line and the likely cause of a parser's error.
func explainYAML(content string, err error) (int, string) {
	// The parser often names the line where the enclosing map starts. The fault is on the last line
	// of the shortest beginning that fails in the same way.
	lines := slices.Collect(strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)))
	index := sort.Search(len(lines)-1, func(i int) bool {
		_, prefixErr := parseDocuments(strings.Join(lines[:i+1], ""))
		return prefixErr != nil && prefixErr.Error() == err.Error()
	})
	// A line that lost its colon is still valid text, so the parser stumbles only on the next key.
	above := index - 1
	for above >= 0 && isBlankOrComment(lines[above]) {
		above--
	}
	for _, i := range []int{index, above, 0} {
		if cause := brokenKey(lines[max(i, 0)]); cause != "" && i >= 0 {
			return i + 1, cause
		}
	}
	line := strings.TrimRight(lines[index], " \n")
	message := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(err.Error(), "")
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t-"))]

	var cause string
	switch {
	case strings.Contains(indent, "\t"):
		cause = "a tab in the indentation; YAML indents with spaces"
	case strings.ContainsAny(line, "“”‘’„"):
		cause = smartQuotes
	case strings.ContainsRune(line, '\u00a0'):
		cause = noBreakSpace
	case strings.HasPrefix(line, "```"):
		cause = codeFence
	case strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, "======="):
		cause = "a merge conflict; resolve it"
	case strings.Contains(message, "unknown anchor"):
		cause = "an alias with no anchor above it; quote a value that starts with \"*\""
	case strings.HasSuffix(line, ",") && message == "did not find expected key":
		cause = TrailingComma
	case strings.HasPrefix(message, "mapping values are not allowed"):
		cause = "an unexpected colon; check this line's indentation and the colon on the line above, or quote a value that holds \": \""
	case message == "did not find expected key", strings.Contains(message, "expected '-'"):
		cause = "this line does not fit the ones above; check its indentation and its quotes"
	case strings.HasPrefix(message, "did not find expected ','"):
		cause = "a bracket or brace is never closed, or a comma is missing inside it; quote a value that holds one of , [ ] { }"
	case strings.HasPrefix(message, "control characters"):
		cause = "an invisible control character, as copying from a terminal leaves; retype the line"
	case message == "found unexpected end of stream":
		cause = "a quote is never closed"
	case strings.Contains(message, "cannot start any token"):
		cause = "a value starts with a character that YAML reserves, such as @ or %; quote it"
	case strings.Contains(message, "escape"), strings.Contains(message, "hexdecimal"):
		cause = "a backslash in double quotes starts an escape; double it, or use single quotes"
	default:
		cause = "invalid YAML: " + message
	}
	return index + 1, cause
}

func isBlankOrComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// brokenKey returns the cause if the line looks like "key: value" to a person but not to YAML.
func brokenKey(line string) string {
	line = strings.TrimLeft(line, " ")
	rest := strings.TrimLeftFunc(line, func(r rune) bool {
		return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-')
	})
	switch {
	case strings.HasPrefix(line, "//"):
		return "// does not start a comment; YAML uses #, and JSON has none"
	case strings.HasPrefix(rest, "\u00a0"), strings.HasPrefix(rest, ":\u00a0"):
		return noBreakSpace
	case strings.HasPrefix(line, "\u3000"), strings.HasPrefix(rest, "："):
		return fullWidth
	case rest == line || strings.Contains(line, ": "):
		return ""
	case strings.HasPrefix(rest, ":") && strings.TrimSpace(rest) != ":" && !strings.HasPrefix(rest, ":\t"):
		return "a space is missing after the colon"
	case strings.HasPrefix(strings.TrimLeft(rest, " "), "="):
		return "YAML writes key: value, not key=value"
	default:
		return ""
	}
}

func startsWithSmartQuote(text string) bool {
	return strings.IndexAny(text, "“”‘’„") == 0
}
