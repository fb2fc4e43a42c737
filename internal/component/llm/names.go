package llm

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// ServedNames is one name, or a list of them.
type ServedNames []string

// UnmarshalJSON reads either form. Empty text is no name.
func (n *ServedNames) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]string)(n))
	}
	var name string
	err := json.Unmarshal(data, &name)
	if *n = nil; name != "" {
		*n = ServedNames{name}
	}
	return err
}

// MarshalJSON writes a single name as text, as revisions have always stored it.
func (n ServedNames) MarshalJSON() ([]byte, error) {
	if len(n) == 1 {
		return json.Marshal(n[0])
	}
	return json.Marshal([]string(n))
}

// APINames returns what requests may call the model, the main name first. Only a custom engine may have none.
func (l *LLM) APINames() []string {
	if len(l.ServedName) == 0 && l.Model != "" {
		return []string{l.Model}
	}
	return l.ServedName
}

func (l *LLM) validateNames(v *component.Validator, at string) {
	validateName(v, at+".model", l.Model)
	at += ".servedName"
	if len(l.ServedName) == 1 && l.ServedName[0] != "" {
		validateName(v, at, l.ServedName[0])
		return
	}
	for i, name := range l.ServedName {
		switch item := document.Item(at, i); {
		case name == "":
			v.Errorf(item, "is empty; give a name or remove the item")
		case slices.Index(l.ServedName, name) < i:
			v.Errorf(item, "%q is already in the list", name)
		case strings.Contains(name, ",") && (l.Engine == EngineLlamaCPP || l.Engine == EngineCustom):
			v.Errorf(item, "cannot hold a comma, which is what parts the names for this engine")
		default:
			validateName(v, item, name)
		}
	}
	if len(l.ServedName) > 1 && l.Engine == EngineSGLang {
		v.Warnf(at, "SGLang takes one name, so /v1/models lists only %q; it answers requests for the others too", l.ServedName[0])
	}
}

func validateName(v *component.Validator, at, name string) {
	if strings.HasPrefix(name, "-") || strings.ContainsFunc(name, unicode.IsControl) {
		v.Errorf(at, "cannot start with \"-\" or hold control characters")
	}
}
