package component

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// Listens warns when the user's own command or variables name a port that neither the Service nor the probes lead to.
func (v *Validator) Listens(at string, p *PodSettings, e Exposure, main int32) {
	// A patch may add a proxy that listens in the program's place.
	if main == 0 || len(p.PodTemplate) > 0 {
		return
	}
	reached := []int{int(main)}
	for _, port := range e.Ports {
		reached = append(reached, int(port.Port))
		if port.TargetPort != nil {
			reached = append(reached, int(*port.TargetPort))
		}
	}
	key, text := document.Child(at, "env.PORT"), p.Env["PORT"].Value
	if value := portFlag(p.Command); value != "" {
		key, text = at+".command", value
	}
	if value := portFlag(p.Args); value != "" {
		key, text = at+".args", value
	}
	if number, err := strconv.Atoi(text); err == nil && !slices.Contains(reached, number) {
		v.Warnf(key, "names port %d, but the Service and the probes go to %d; if the program listens there, set port: %[1]d", number, main)
	}
}

func portFlag(words []string) string {
	for i, word := range words {
		if value, joined := strings.CutPrefix(word, "--port="); joined {
			return value
		}
		if word == "--port" && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}
