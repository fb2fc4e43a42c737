package component

import "strings"

// DefaultMetricsPath is where Prometheus looks unless it is told otherwise.
const DefaultMetricsPath = "/metrics"

// Metrics tells Prometheus where to scrape each pod.
type Metrics struct {
	// PodMonitor adds the Prometheus Operator's PodMonitor to the prometheus.io annotations.
	PodMonitor bool `json:"podMonitor,omitempty"`
	// Port is where the container serves metrics. The default is a port named metrics, else the one that takes requests.
	Port *int32 `json:"port,omitempty"`
	// Path is the URL's path. The default is /metrics.
	Path string `json:"path,omitempty"`

	off bool
}

// UnmarshalJSON reads true, false or settings.
func (m *Metrics) UnmarshalJSON(data []byte) error {
	type fields Metrics
	return UnmarshalSwitch(data, &m.off, (*fields)(m))
}

// UnlessOff returns nil for a key that was set to false, so that it is stored as if it were absent.
func (m *Metrics) UnlessOff() *Metrics {
	if m == nil || m.off {
		return nil
	}
	return m
}

// Metrics checks the metrics key, which stands at path.
func (v *Validator) Metrics(path string, m *Metrics) {
	if m.Port != nil {
		v.Port(path+".port", *m.Port)
	}
	if m.Path != "" && !IsURLPath(m.Path) {
		v.Errorf(path+".path", "must be a URL's path, such as %s", DefaultMetricsPath)
	}
}

// IsURLPath reports whether text can follow a host as it is.
func IsURLPath(text string) bool {
	needsEscaping := func(r rune) bool { return r <= ' ' || r > '~' }
	return strings.HasPrefix(text, "/") && !strings.ContainsFunc(text, needsEscaping)
}
