package amount

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestFormat(t *testing.T) {
	tests := []struct {
		name   corev1.ResourceName
		amount float64
		want   string
	}{
		{"requests.cpu", 1500, "1500m"},
		{"cpu", 2000, "2"},
		{"limits.memory", 1536 << 20, "1536Mi"},
		{"memory", 2e9, "2G"},
		{"memory", 5<<30 + 12345, "5120Mi"},
		{"requests.storage", 0, "0"},
		{"pods", 2048, "2048"},
		{"memory", 1e20, "1e+20"},
	}
	for _, test := range tests {
		if got := Format(test.name, test.amount); got != test.want {
			t.Errorf("%v of %s is %q, want %q", test.amount, test.name, got, test.want)
		}
	}
}
