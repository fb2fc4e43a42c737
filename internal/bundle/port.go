package bundle

// Port is a node port that the release asks for.
type Port struct {
	// Key identifies the port from one run to the next, such as apps.web.nodePort.
	Key       string `json:"key"`
	Component string `json:"component"`
	// Service is the name of the Service that will hold it.
	Service string `json:"service"`
	// Aliases matches the names that an operator may give that Service, as an anchored regular expression.
	// In our namespace such a Service is ours.
	Aliases string `json:"aliases,omitempty"`
	// Requested is the number in the user's input, or zero for "auto".
	Requested int32 `json:"requested,omitempty"`
	// Number is what was rendered. It is zero for "auto" until a number has been assigned.
	Number int32  `json:"number,omitempty"`
	Origin Origin `json:"origin,omitzero"`
	// Advertised means that pods are told the number, so the objects are of no use without one.
	Advertised bool `json:"-"`
}

// Remapped reports whether the port differs from a number that the user named.
func (p Port) Remapped() bool { return p.Requested != 0 && p.Number != p.Requested }

// Assignment is a number that was settled for a port while the input asked for Requested.
type Assignment struct {
	Requested int32
	Number    int32
}

// Assignments are keyed by Port.Key.
type Assignments map[string]Assignment

// Resolve returns the number to render. An assignment holds until the input names another port,
// and "auto" keeps whatever number the port has.
func (a Assignments) Resolve(key string, requested int32) int32 {
	if settled, ok := a[key]; ok && settled.Number != 0 && (requested == 0 || settled.Requested == requested) {
		return settled.Number
	}
	return requested
}
