package fit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Mistake is a flag's value that the engine rejects whatever the model.
type Mistake struct {
	// Index is the place of the flag in Args.
	Index   int
	Message string
}

// Mistakes checks the values of the flags that bear on memory.
func (e Engine) Mistakes() []Mistake {
	var mistakes []Mistake
	for _, flag := range e.flags() {
		for _, known := range knownValues(e.Name) {
			if !flag.is(known.names...) || flag.isVariable() {
				continue
			}
			if problem := known.check(flag.value); problem != "" {
				mistakes = append(mistakes, Mistake{flag.index, flag.name + " " + problem})
			}
		}
	}
	return mistakes
}

// hasVariable reports whether the kubelet will fill in a value that the estimate needs.
func (e Engine) hasVariable() bool {
	return slices.ContainsFunc(e.flags(), func(f flag) bool {
		isKnown := func(known valueRule) bool { return f.is(known.names...) }
		return f.isVariable() && slices.ContainsFunc(knownValues(e.Name), isKnown)
	})
}

// valueRule says what is wrong with the value of a flag, or "".
type valueRule struct {
	names []string
	check func(value string) string
}

func knownValues(engine string) []valueRule {
	rule := func(check func(string) string, names string) valueRule {
		return valueRule{strings.Fields(names), check}
	}
	anything := func(string) string { return "" }
	switch engine {
	case VLLM:
		return []valueRule{
			rule(checkShare, "--gpu-memory-utilization --device-memory-utilization"),
			rule(checkLength, "--max-model-len"),
			rule(checkCount, "--max-num-seqs --max-num-batched-tokens --block-size"),
			rule(checkDType, "--dtype"),
			rule(anything, "--kv-cache-dtype --kv-cache-memory-bytes --quantization -q --cpu-offload-gb --hf-overrides --rope-scaling"),
		}
	case SGLang:
		return []valueRule{
			rule(checkShare, "--mem-fraction-static"),
			rule(checkCount, "--context-length --max-running-requests --max-total-tokens"),
			rule(checkDType, "--dtype"),
			rule(anything, "--kv-cache-dtype --quantization --cpu-offload-gb --json-model-override-args --attn-dp-size"),
		}
	case LlamaCPP:
		return []valueRule{rule(anything, "--ctx-size -c --n-gpu-layers --gpu-layers -ngl --cache-type-k -ctk --cache-type-v -ctv")}
	default:
		return nil
	}
}

func checkShare(value string) string {
	share, err := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
	switch {
	case err == nil && share > 1 && share < 100:
		return fmt.Sprintf("is a share of the accelerator's memory, above 0 and at most 1; write %g, not %s", share/100, value)
	case err == nil && share > 0 && share <= 1 && !strings.HasSuffix(value, "%"):
		return ""
	default:
		return "must be a share of the accelerator's memory, above 0 and at most 1, such as 0.9"
	}
}

func checkCount(value string) string {
	if count, ok := parseCount(value); !ok || count < 1 {
		return "must be a whole number above 0"
	}
	return ""
}

func checkLength(value string) string {
	if isAutomatic(value) || checkCount(value) == "" {
		return ""
	}
	return "must be a number of tokens, such as 8192 or 32K, or auto"
}

func isAutomatic(length string) bool { return length == "-1" || strings.EqualFold(length, "auto") }

func checkDType(value string) string {
	if slices.Contains([]string{"auto", "half", "float16", "bfloat16", "float", "float32"}, value) {
		return ""
	}
	return "must be auto, bfloat16, float16 or float32; for 8 bits or fewer, use a quantised model or --quantization"
}
