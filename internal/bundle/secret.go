package bundle

// StepSecrets is the step in which the managed Secrets are written. No component can have its name.
const StepSecrets = "(secrets)"

// Secret is a managed Secret. It says where each value comes from and never holds one:
// a plan makes the manifest, from this and from what the cluster has.
type Secret struct {
	Name   string      `json:"name"`
	Keys   []SecretKey `json:"keys"`
	Origin Origin      `json:"origin,omitzero"`
}

// SecretKey is one value of a managed Secret.
type SecretKey struct {
	Name string `json:"name"`
	// Env is the variable that holds the value. Without one, the value is generated.
	Env    string `json:"env,omitempty"`
	Origin Origin `json:"origin,omitzero"`
}

// Ref names the Secret.
func (s Secret) Ref() Ref { return Ref{Kind: "Secret", Name: s.Name} }
