package config

// The limits are far above real use. They turn a wrong or runaway file into a quick refusal.
const (
	// MaxFileSize is the most that one input file may hold, in bytes.
	MaxFileSize = 4 << 20
	// maxValues and maxExpandedSize bound a file once its aliases are expanded, and a stack once its defaults are copied.
	maxValues       = 500_000
	maxExpandedSize = 16 << 20
	maxDepth        = 64

	maxComponents = 2000
	maxListItems  = 2000
	maxReplicas   = 10_000
)

// size counts the values in a tree, and the bytes of its keys and text.
func (n *node) size() (values, bytes int) {
	if n == nil {
		return 0, 0
	}
	values, bytes = 1, len(n.text)
	for _, item := range n.items {
		v, b := item.size()
		values, bytes = values+v, bytes+b
	}
	for key, field := range n.fields {
		v, b := field.size()
		values, bytes = values+v, bytes+b+len(key)
	}
	return values, bytes
}

// checkSize runs before the defaults are copied into each component.
func checkSize(cfg *Config, defaults *node) error {
	components := len(cfg.Components())
	if components > maxComponents {
		return problemAt(cfg.Origin(""), "%d components pass the limit of %d; split the stack into several releases", components, maxComponents)
	}
	if values, bytes := defaults.size(); values*components > maxValues || bytes*components > maxExpandedSize {
		return problemAt(cfg.Origin("defaults"), "copied into %d components, these pass the limit of %d values or %d MiB; move the large ones to a ConfigMap",
			components, maxValues, maxExpandedSize>>20)
	}
	return nil
}
