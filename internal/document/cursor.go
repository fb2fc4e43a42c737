package document

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// cursor walks a text and counts as the YAML parser does: from 1, in characters, and at every Unicode line break.
type cursor struct {
	content              string
	offset, line, column int
}

func newCursor(content string) *cursor {
	return &cursor{content: content, line: 1, column: 1}
}

func (c *cursor) advance() {
	rest := c.content[c.offset:]
	r, size := utf8.DecodeRuneInString(rest)
	c.offset += size
	c.column++
	if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) && !strings.HasPrefix(rest, "\r\n") {
		c.line, c.column = c.line+1, 1
	}
}

// offsetOf returns the byte at which a node starts.
func offsetOf(content string, n *yaml.Node) int {
	at := newCursor(content)
	for at.offset < len(content) && (at.line != n.Line || at.column != n.Column) {
		at.advance()
	}
	return at.offset
}
