package checkpoint

import (
	"regexp"
	"strings"
)

// modules is a list of modules as quantisation configs write it: names, parts of names, globs and "re:" expressions.
type modules struct {
	names    map[string]bool
	patterns []*regexp.Regexp
}

func newModules(entries []string) *modules {
	m := &modules{names: map[string]bool{}}
	// Families give the same module different names.
	respell := strings.NewReplacer(
		"feed_forward", "mlp", "block_sparse_moe", "mlp", "shared_experts", "shared_experts", "shared_expert", "shared_experts",
		"shared_mlp", "mlp.shared_experts", "in_proj_qkvz", "in_proj_qkv", "mixer.in_proj", "mamba.in_proj", "mixer.out_proj", "mamba.out_proj",
		"mixer.q_", "self_attn.q_", "mixer.k_", "self_attn.k_", "mixer.v_", "self_attn.v_", "mixer.o_", "self_attn.o_", "mixer.", "mlp.",
	)
	prefix := regexp.MustCompile(`^\^?((model|language_model|backbone)\\?\.)*`)
	for _, entry := range entries {
		entry, isExpression := strings.CutPrefix(respell.Replace(entry), "re:")
		entry = prefix.ReplaceAllString(entry, "")
		switch {
		case isExpression:
		case strings.Contains(entry, "*"):
			entry = strings.ReplaceAll(regexp.QuoteMeta(entry), `\*`, ".*") + `(\.|$)`
		default:
			m.names[strings.TrimSuffix(entry, ".")] = true
			continue
		}
		// Go lacks some of Python's syntax. The size of the files makes up for a pattern that is lost so.
		if pattern, err := regexp.Compile("^(?:" + entry + ")"); err == nil {
			m.patterns = append(m.patterns, pattern)
		}
	}
	return m
}

// include reports whether the list has the module, or one that holds it. A nil list has none.
func (m *modules) include(name string) bool {
	if m == nil {
		return false
	}
	parts := strings.Split(name, ".")
	for from := range parts {
		for to := from + 1; to <= len(parts); to++ {
			if m.names[strings.Join(parts[from:to], ".")] {
				return true
			}
		}
	}
	for _, pattern := range m.patterns {
		if pattern.MatchString(name) || pattern.MatchString("model."+name) {
			return true
		}
	}
	return false
}
