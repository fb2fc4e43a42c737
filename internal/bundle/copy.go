package bundle

// Copy identifies one whole set of a component's workloads, of which two run side by side during an update.
type Copy struct {
	// Name is in the names of its objects, and the value of their LabelCopy. It is empty for a component that updates in place.
	Name string `json:"name,omitempty"`
	// Digest sums up its pods, apart from their number.
	Digest string `json:"digest,omitempty"`
	// First means that pods from before the component had copies may still serve.
	First bool `json:"first,omitempty"`
	// Hidden means that its pods have another LabelInstance, so that nothing which selects those older pods finds them.
	Hidden bool `json:"hidden,omitempty"`
}

// IsZero keeps a component that updates in place from storing a digest, which rendering its input again gives as well.
func (c Copy) IsZero() bool { return c.Name == "" }

// Instance is the LabelInstance of the copy's pods.
func (c Copy) Instance(component string) string {
	if c.Hidden {
		return component + "-" + c.Name
	}
	return component
}

// Copies maps the name of each component to its copy.
func (b *Bundle) Copies() map[string]Copy {
	copies := make(map[string]Copy, len(b.Components))
	for _, component := range b.Components {
		copies[component.Name] = component.Copy
	}
	return copies
}

// MemoryOfSameInput is the Memory with which to render this bundle's own input again.
// Its copies keep their names, even if a newer version of the plugin gives them other pods.
func (b *Bundle) MemoryOfSameInput() Memory {
	memory := b.Memory()
	memory.SameInput = true
	return memory
}
