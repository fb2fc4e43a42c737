package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// The causes below never quote the line, which may hold a secret.
const (
	smartQuotes   = "typographic (smart) quotes do not quote; use straight ones (\"), around them if they belong to the text"
	trailingComma = "a trailing comma; remove it"
	noBreakSpace  = "a no-break space, as pasting from a web page leaves; replace it with a plain space"
)

// explainYAML finds the line and the likely cause of a parser's error.
func explainYAML(content string, err error) (int, string) {
	// The parser often names the line where the enclosing map starts. The fault is on the last line
	// of the shortest beginning that fails in the same way.
	lines := slices.Collect(strings.Lines(content))
	index := sort.Search(len(lines)-1, func(i int) bool {
		_, prefixErr := parseDocuments(strings.Join(lines[:i+1], ""))
		return prefixErr != nil && prefixErr.Error() == err.Error()
	})
	line := strings.TrimRight(lines[index], " \r\n")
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
		cause = "a Markdown code fence; remove it"
	case strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, "======="):
		cause = "a merge conflict; resolve it"
	case strings.Contains(message, "unknown anchor"):
		cause = "an alias with no anchor above it; quote a value that starts with \"*\""
	case strings.HasSuffix(line, ",") && message == "did not find expected key":
		cause = trailingComma
	case strings.HasPrefix(message, "mapping values are not allowed"):
		cause = "an unexpected colon; check this line's indentation and the colon on the line above, or quote a value that holds \": \""
	case message == "did not find expected key", strings.Contains(message, "expected '-'"):
		cause = "this line does not fit the ones above; check its indentation and its quotes"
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

// isJSON goes by the start of the text, as standard input has no name.
func isJSON(content string) bool {
	rest, isObject := strings.CutPrefix(strings.TrimSpace(content), "{")
	return isObject && strings.HasPrefix(strings.TrimSpace(rest), `"`)
}

// ExplainJSON returns the line and the likely cause of a JSON text's first syntax error, or 0 if it has none.
func ExplainJSON(content string) (int, string) {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(content), new(json.RawMessage)))
	if !ok {
		return 0, ""
	}
	offset := max(0, int(syntax.Offset)-1)
	before, rest := strings.TrimRight(content[:offset], " \t\r\n"), content[offset:]
	line := 1 + strings.Count(content[:offset], "\n")
	switch {
	case strings.Contains(syntax.Error(), "unexpected end"):
		return line, "the JSON ends early; a closing brace or quote is missing"
	case strings.Contains(syntax.Error(), "in string literal") && rest[0] == '\t':
		return line, `a tab inside a string; write it as \t`
	case strings.Contains(syntax.Error(), "in string literal") && strings.IndexAny(rest, "\r\n") == 0:
		return line, `a string is not closed; end it with a straight quote (")`
	case strings.Contains(syntax.Error(), "escape"):
		return line, `a backslash inside a string must be doubled (\\)`
	case strings.HasSuffix(before, ",") && strings.IndexAny(rest, "}]") == 0:
		return 1 + strings.Count(before, "\n"), trailingComma
	case startsWithSmartQuote(rest):
		return line, smartQuotes
	case strings.HasPrefix(rest, "\u00a0"):
		return line, noBreakSpace
	case strings.IndexAny(rest, "/#") == 0:
		return line, "JSON has no comments; remove this one"
	case strings.Contains(syntax.Error(), "after top-level value"):
		return line, "a second document starts here; a file holds one"
	case strings.HasPrefix(rest, "'"):
		return line, `a single quote; JSON strings take double quotes (")`
	case strings.IndexAny(rest, "，：｛｝［］\u3000") == 0:
		return line, "a full-width space or punctuation mark; use the ASCII one"
	case regexp.MustCompile(`^(True|False|None)\b`).MatchString(rest):
		return line, "JSON spells these true, false and null"
	case strings.HasPrefix(rest, `"`):
		return line, "invalid JSON: a comma or a colon is missing before this text"
	default:
		return line, "invalid JSON: " + syntax.Error()
	}
}

// joinSurrogates rewrites JSON's escape for a character such as an emoji, the one piece of JSON
// that the YAML parser refuses. Spaces after the string keep later columns where they were.
func joinSurrogates(content string) string {
	escapes := regexp.MustCompile(`\\\\|(?i:\\ud[89ab]..\\ud[c-f]..)`)
	if !strings.Contains(content, `\ud`) && !strings.Contains(content, `\uD`) {
		return content
	}
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"`).ReplaceAllStringFunc(content, func(quoted string) string {
		joined := escapes.ReplaceAllStringFunc(quoted, func(escape string) string {
			var character string
			if escape == `\\` || json.Unmarshal([]byte(`"`+escape+`"`), &character) != nil {
				return escape
			}
			return fmt.Sprintf(`\U%08X`, []rune(character)[0])
		})
		return joined + strings.Repeat(" ", len(quoted)-len(joined))
	})
}

func startsWithSmartQuote(text string) bool {
	return strings.IndexAny(text, "“”‘’„") == 0
}
