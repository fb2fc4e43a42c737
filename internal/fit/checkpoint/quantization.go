package checkpoint

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Quantization is how a checkpoint is compressed. It is zero for one that is not.
type Quantization struct {
	// Method is the config's quant_method.
	Method string
	// Schemes are the formats in use, for an engine's rules about hardware.
	Schemes []Scheme
	// FP8Cache is set if the checkpoint asks for an 8-bit KV cache.
	FP8Cache bool
}

// Scheme names a format of weights.
type Scheme string

// The schemes that hardware rules tell apart.
const (
	GPTQ        Scheme = "GPTQ"
	AWQ         Scheme = "AWQ"
	Integer     Scheme = "integer"
	FP8         Scheme = "FP8"
	ModelOptFP8 Scheme = "ModelOpt FP8"
	NVFP4       Scheme = "NVFP4"
	MXFP4       Scheme = "MXFP4"
	W4A8        Scheme = "W4A8-FP8"
)

// Format is how one tensor is stored. It is zero for a tensor of the model's DType.
type Format struct {
	Scheme Scheme
	// Bits for each weight, with its share of the scales.
	Bits float64
	// Group is the number of inputs that share a scale, if ranks cannot split them.
	Group int
}

// rule gives a format to some modules. Without targets it takes every linear one.
type rule struct {
	targets *modules
	format  Format
}

func (m *Model) quantize(d decoder, separate []byte) error {
	settings := d.root.object("quantization_config", "compression_config")
	if settings == nil {
		settings = d.object("quantization_config")
	}
	if len(separate) > 0 {
		file, err := parseConfig(separate)
		if err != nil {
			return err
		}
		settings = config{"quant_method": "modelopt"}.merged(file.object("quantization")).merged(settings)
	}
	if settings == nil {
		return nil
	}
	q := &m.Quantization
	q.Method = strings.ToLower(cmp.Or(settings.text("quant_method"), settings.object("producer").text("name"), "unnamed"))
	q.FP8Cache = settings.text("kv_cache_quant_algo") == "FP8" || settings.object("kv_cache_scheme").size("num_bits") == 8

	rules := readRules(q.Method, settings)
	skipped := newModules(settings.texts("modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules", "llm_int8_skip_modules"))
	apply := func(t *Tensor) {
		i := slices.IndexFunc(rules, func(r rule) bool { return r.targets == nil && t.Linear || r.targets.include(t.Name) })
		if i < 0 || skipped.include(t.Name) {
			return
		}
		t.Format = rules[i].format
		if !slices.Contains(q.Schemes, t.Format.Scheme) {
			q.Schemes = append(q.Schemes, t.Format.Scheme)
		}
	}
	for _, layer := range m.Layers {
		for i := range layer.Tensors {
			if layer.Tensors[i].Linear {
				apply(&layer.Tensors[i])
			}
		}
	}
	apply(&m.Head)
	return nil
}

// readRules returns none for a method that it does not know.
func readRules(method string, settings config) []rule {
	bits, group := settings.number("bits", "w_bit"), settings.size("group_size", "q_group_size")
	switch {
	case settings.isSet("quantized_layers"):
		return layerRules(settings.object("quantized_layers"))
	case settings.isSet("config_groups"):
		return groupRules(method, settings.object("config_groups"))
	case settings.isSet("quant_algo"):
		if format := modelOptFormat(settings.text("quant_algo")); format.Bits > 0 {
			return []rule{{format: format}}
		}
	case method == "fp8" || method == "fbgemm_fp8":
		block, _ := settings.at(1, "weight_block_size").(float64)
		return []rule{{format: Format{Scheme: FP8, Bits: 8, Group: int(min(block, largest))}}}
	case method == "mxfp4":
		return []rule{{targets: newModules([]string{"experts"}), format: Format{Scheme: MXFP4, Bits: withScales(4, 8, 32)}}}
	case method == "bitsandbytes" && settings.isSet("load_in_4bit"):
		return []rule{{format: Format{Bits: withScales(4, 8, 64)}}}
	case method == "bitsandbytes":
		return []rule{{format: Format{Bits: 8}}}
	case bits > 0:
		// Each group has a 16-bit scale and a zero point.
		format := Format{Scheme: map[string]Scheme{"awq": AWQ, "gptq": GPTQ}[method], Bits: withScales(bits, 16+bits, group)}
		if format.Scheme != "" && !settings.isSet("desc_act") {
			format.Group = group
		}
		return []rule{{format: format}}
	}
	return nil
}

func withScales(bits, scaleBits float64, group int) float64 {
	if group == 0 {
		return bits
	}
	return bits + scaleBits/float64(group)
}

func modelOptFormat(algorithm string) Format {
	switch {
	case strings.Contains(algorithm, "FP4"):
		return Format{Scheme: NVFP4, Bits: withScales(4, 8, 16)}
	case strings.Contains(algorithm, "FP8"):
		return Format{Scheme: ModelOptFP8, Bits: 8}
	default:
		return Format{}
	}
}

// layerRules reads ModelOpt's mixed precision, which names an algorithm for each module.
func layerRules(layers config) []rule {
	names := map[string][]string{}
	for name := range layers {
		algorithm := layers.object(name).text("quant_algo")
		names[algorithm] = append(names[algorithm], name)
	}
	var rules []rule
	for _, algorithm := range slices.Sorted(maps.Keys(names)) {
		format := modelOptFormat(algorithm)
		if format.Bits == 0 {
			return nil
		}
		// A mixed checkpoint has the lower hardware gate, whatever its parts.
		format.Scheme = NVFP4
		rules = append(rules, rule{targets: newModules(names[algorithm]), format: format})
	}
	return rules
}

// groupRules reads the config_groups of compressed-tensors. Groups that name modules come before those that take all.
func groupRules(method string, groups config) []rule {
	var named, general []rule
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		group := groups.object(name)
		format := groupFormat(method, group)
		switch targets := group.texts("targets"); {
		case format.Bits == 0:
		case len(targets) == 0 || slices.Contains(targets, "Linear"):
			general = append(general, rule{format: format})
		default:
			named = append(named, rule{targets: newModules(targets), format: format})
		}
	}
	return append(named, general...)
}

func groupFormat(method string, group config) Format {
	weights := group.object("weights")
	bits, size := weights.number("num_bits"), weights.size("group_size")
	switch floating := weights.text("type") == "float"; {
	case floating && bits == 4:
		return Format{Scheme: NVFP4, Bits: withScales(4, 8, size)}
	case floating && method == "modelopt":
		return Format{Scheme: ModelOptFP8, Bits: bits}
	case floating:
		block, _ := weights.at(1, "block_structure").(float64)
		return Format{Scheme: FP8, Bits: bits, Group: int(min(block, largest))}
	case bits == 4 && group.object("input_activations").text("type") == "float":
		return Format{Scheme: W4A8, Bits: withScales(bits, 16, size)}
	case weights.text("actorder") == "group":
		return Format{Scheme: Integer, Bits: withScales(bits, 16, size)}
	default:
		return Format{Scheme: Integer, Bits: withScales(bits, 16, size), Group: size}
	}
}
