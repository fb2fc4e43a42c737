package component

// Defaults lists, for each key, every value that a released version or this one has given it by default.
type Defaults map[string][]string

// DefaultsLister is a Spec whose SetDefaults fills in values that may change from one version to the next.
// Revisions store those like typed ones, so only this list tells a newer default from a change by the user.
// Add to it and never remove from it. A default that is applied while rendering needs no entry.
type DefaultsLister interface {
	// DefaultsSoFar has keys below the component, such as ui.image.
	DefaultsSoFar() Defaults
}

// DefaultsSoFar implements DefaultsLister.
func (*Server) DefaultsSoFar() Defaults {
	return Defaults{"autoscale.cpu": {"80"}}
}
