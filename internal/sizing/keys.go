package sizing

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/fit"
)

// Keys are the settings of an LLM in a stack file that give it a layout.
type Keys struct {
	PerPod, Pods int
	// Parallelism is zero where it follows from the other two.
	Parallelism                fit.Layout
	Resource                   corev1.ResourceName
	SelectorKey, SelectorValue string
	Args                       []string
}

// KeysFor returns the counts of an option's layout, and the flags of its remedy.
func KeysFor(pool Pool, engine string, option fit.Option) Keys {
	layout := option.Layout
	keys := Keys{PerPod: perPod(layout.Accelerators(), pool.PerNode())}
	keys.Pods = layout.Accelerators() / keys.PerPod
	if engine != fit.LlamaCPP && (layout.Tensor < layout.Accelerators() || keys.Pods > 1) {
		keys.Parallelism = layout
	}
	if option.Remedy != nil {
		keys.Args = option.Remedy.Args
	}
	return keys
}

// perPod spreads an instance evenly over as few pods as it can.
func perPod(accelerators, perNode int) int {
	each := min(accelerators, perNode)
	for accelerators%each != 0 {
		each--
	}
	return each
}

// Lines returns the keys as lines of YAML.
func (k Keys) Lines() []string {
	var lines []string
	if k.Pods > 1 {
		lines = append(lines, fmt.Sprintf("pods: %d", k.Pods))
	}
	lines = append(lines, fmt.Sprintf("accelerators: %d", k.PerPod))
	if k.Resource != "" && k.Resource != component.DefaultAcceleratorResource {
		lines = append(lines, "acceleratorResource: "+Quote(string(k.Resource)))
	}
	if p := k.Parallelism; p.Data > 1 {
		lines = append(lines, fmt.Sprintf("parallelism: {tensor: %d, pipeline: %d, data: %d}", p.Tensor, p.Pipeline, p.Data))
	} else if p.Tensor > 0 {
		lines = append(lines, fmt.Sprintf("parallelism: {tensor: %d, pipeline: %d}", p.Tensor, p.Pipeline))
	}
	if k.SelectorKey != "" {
		lines = append(lines, SelectorLine(k.SelectorKey, k.SelectorValue))
	}
	if len(k.Args) > 0 {
		words := make([]string, len(k.Args))
		for i, arg := range k.Args {
			words[i] = Quote(arg)
		}
		lines = append(lines, "args: ["+strings.Join(words, ", ")+"]")
	}
	return lines
}

// SelectorLine is a nodeSelector of one label.
func SelectorLine(key, value string) string {
	return fmt.Sprintf("nodeSelector: {%s: %s}", Quote(key), Quote(value))
}

// Quote makes text one value of a stack file, which reads numbers and words such as true as they are typed.
func Quote(text string) string {
	if regexp.MustCompile(`^-{0,2}[\w/.][\w./=-]*$`).MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
