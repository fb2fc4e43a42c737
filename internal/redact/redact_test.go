package redact

import "testing"

func TestValues(t *testing.T) {
	hide := Values([]byte("hunter2"), []byte("hunter2-longer"), []byte("first line\n  second line\n"), []byte("true"))
	for text, want := range map[string]string{
		"token=hunter2;":       "token=[redacted];",
		"token=hunter2-longer": "token=[redacted]",
		"aHVudGVyMg==":         "[redacted]",
		"saw second line":      "saw [redacted]",
		"debug=true":           "debug=true",
	} {
		if got := hide(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
