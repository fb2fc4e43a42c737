package config

// App is a stateless service or worker.
type App struct {
	Server `json:",inline"`
}

// IsWorker reports whether the app listens on no port.
func (a *App) IsWorker() bool { return *a.Port == 0 }

// Endpoint is the address of the app's Service. A worker has none.
func (a *App) Endpoint(name, namespace string) string {
	if a.IsWorker() {
		return ""
	}
	return Address(name, namespace, *a.Port)
}

func (a *App) validate(v *validator, _, path string) {
	a.validateServer(v, path)
	if !a.IsWorker() {
		v.port(path+".port", *a.Port)
	} else if a.NodePort != nil {
		v.errorf(path+".nodePort", "an app with port 0 has no Service to open; set port, or remove nodePort")
	}
}
