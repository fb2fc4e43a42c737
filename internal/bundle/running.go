package bundle

// Stop is what a component that was stopped keeps, to return to.
type Stop struct {
	// Replicas has the count that each of its workloads had, by name. It matters where an autoscaler chose it.
	Replicas map[string]int64 `json:"replicas,omitempty"`
}

// API says how to send a language model a request.
type API struct {
	// Model is its name in requests. If empty, the server is asked.
	Model string `json:"model,omitempty"`
	// Key is where its API key is, if it has one.
	Key *KeyInSecret `json:"key,omitempty"`
	// HealthOnly maps each role whose instances take requests only through the router to a path that tests them alone.
	HealthOnly map[string]string `json:"healthOnly,omitempty"`
	// Router is the role that passes requests on to the others.
	Router string `json:"router,omitempty"`
}

// KeyInSecret names one value of a Secret.
type KeyInSecret struct {
	Secret string `json:"secret"`
	Key    string `json:"key"`
}

// Verify is the request that proves that a component works. A zero field has its default.
type Verify struct {
	Prompt string `json:"prompt,omitempty"`
	Path   string `json:"path,omitempty"`
	Method string `json:"method,omitempty"`
	Body   string `json:"body,omitempty"`
	Expect string `json:"expect,omitempty"`
}

// StopOf returns nil unless the named component is stopped.
func (b *Bundle) StopOf(component string) *Stop {
	if found := b.Component(component); found != nil {
		return found.Stopped
	}
	return nil
}

// StoppedComponents names those that are stopped.
func (b *Bundle) StoppedComponents() []string {
	var names []string
	for _, component := range b.Components {
		if component.Stopped != nil {
			names = append(names, component.Name)
		}
	}
	return names
}
