package config

import (
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// shellWord spells booleans and null as Motor's deployer does, since that is what the pods expect.
func shellWord(value *document.Node) string {
	switch value.JSONType() {
	case document.JSONNull:
		return "None"
	case document.JSONBool:
		return strings.ToUpper(value.Text[:1]) + value.Text[1:]
	case document.JSONNumber:
		return value.Text
	case document.JSONString:
		return quoteExpanding(value.Text)
	default:
		return quoteLiteral(value.JSON())
	}
}

// quoteExpanding quotes text for bash, on one line, and leaves $ live: "$LD_LIBRARY_PATH:/opt/lib".
func quoteExpanding(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "\n", `"$'\n'"`, "\r", `"$'\r'"`).Replace(text) + `"`
}

// quoteLiteral quotes text so that bash expands nothing in it.
func quoteLiteral(text string) string {
	parts := strings.Split(strings.ReplaceAll(text, "\x00", ""), "$")
	for i, part := range parts {
		quoted := quoteExpanding(part)
		parts[i] = quoted[1 : len(quoted)-1]
	}
	return `"` + strings.Join(parts, `\$`) + `"`
}

// unclosedExpansion finds values that would swallow the rest of the script.
func unclosedExpansion(text string) bool {
	var closers []byte
	for i := 0; i < len(text); i++ {
		opener, inside := strings.IndexByte("({[", text[i]), len(closers) > 0
		afterDollar := i > 0 && text[i-1] == '$'
		switch {
		case inside && text[i] == '\'':
			length := strings.IndexByte(text[i+1:], '\'')
			if length < 0 {
				return true
			}
			i += length + 1
		case opener >= 0 && (inside || afterDollar):
			closers = append(closers, ")}]"[opener])
		case inside && text[i] == closers[len(closers)-1]:
			closers = closers[:len(closers)-1]
		}
	}
	return len(closers) > 0
}
