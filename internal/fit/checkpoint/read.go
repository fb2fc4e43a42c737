package checkpoint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const mostLayers = 1024

// Read returns the model that the files describe. overrides are JSON objects that change config.json.
// A config that the formulas do not cover is no error: see Model.Uncovered.
func Read(files Files, overrides ...string) (*Model, error) {
	if files.GGUF != nil {
		return files.GGUF.model(files.WeightBytes), nil
	}
	root, err := parseConfig(files.Config)
	if err != nil {
		return nil, fmt.Errorf("config.json of %s: %w", files.Name, err)
	}
	if !root.isSet("model_type") && !root.isSet("architectures") && !root.isSet("hidden_size") {
		return nil, fmt.Errorf("config.json of %s is not a model's: it has neither model_type nor architectures", files.Name)
	}
	for _, override := range overrides {
		changes, err := parseConfig([]byte(override))
		if err != nil {
			return nil, fmt.Errorf("the overrides of config.json: %w", err)
		}
		root = root.merged(changes)
	}
	d := newDecoder(root)
	m := &Model{
		Family:      root.text("model_type"),
		DType:       cmp.Or(d.text("dtype", "torch_dtype"), root.text("dtype", "torch_dtype")),
		Hidden:      d.hidden,
		Vocabulary:  cmp.Or(d.size("padded_vocab_size", "vocab_size"), root.size("vocab_size")),
		Context:     readContext(d),
		Tied:        d.tied(),
		Encoder:     readEncoder(root, d.hidden),
		WeightBytes: files.WeightBytes,
	}
	if m.Uncovered = d.build(m); m.Uncovered != "" {
		return m, nil
	}
	if err := m.quantize(d, files.QuantConfig); err != nil {
		return nil, fmt.Errorf("hf_quant_config.json of %s: %w", files.Name, err)
	}
	m.weigh(d, files.Name)
	return m, nil
}

// decoder is the part of config.json that describes the language model.
type decoder struct {
	config
	root          config
	nested        bool
	family        string
	hidden, heads int
}

func newDecoder(root config) decoder {
	d := decoder{config: root, root: root}
	if inner := root.object("text_config", "llm_config", "language_config"); inner != nil {
		d.config, d.nested = inner, true
	}
	d.family = cmp.Or(d.text("model_type"), root.text("model_type"))
	d.config = omittedKeys(d.family).merged(d.config)
	d.hidden = d.size("hidden_size", "n_embd", "n_embed")
	d.heads = d.size("num_attention_heads", "n_head")
	return d
}

// omittedKeys are defaults of the transformers library that published configs are known to rely on.
func omittedKeys(family string) config {
	switch family {
	case "gemma2":
		return config{"sliding_window_pattern": 2.0}
	case "gemma3_text":
		return config{
			"sliding_window_pattern": 6.0, "num_attention_heads": 8.0, "num_key_value_heads": 4.0, "head_dim": 256.0,
			"vocab_size": 262208.0, "max_position_embeddings": 131072.0,
		}
	case "cohere2":
		return config{"sliding_window_pattern": 4.0}
	case "qwen3_next":
		return config{"attn_output_gate": true, "full_attention_interval": 4.0}
	default:
		return nil
	}
}

func (d decoder) tied() bool {
	for _, c := range []config{d.config, d.root} {
		if tied, given := c["tie_word_embeddings"].(bool); given {
			return tied
		}
	}
	// A config leaves out the library's default, which is true; a nested one leaves out its own family's.
	return !d.nested || strings.HasPrefix(d.family, "gemma") || strings.HasPrefix(d.family, "cohere")
}

// build fills in the tensors, or says why it cannot.
func (d decoder) build(m *Model) (uncovered string) {
	count := cmp.Or(d.size("num_hidden_layers", "n_layer", "num_layers"), len(d.list("layers_block_type")))
	switch architecture := d.architecture(); {
	case d.root.isSet("is_encoder_decoder") || !d.generates(architecture):
		return cmp.Or(architecture, d.family) + " is not a decoder-only language model"
	case count == 0 || count > mostLayers || d.hidden == 0 || d.heads == 0 || m.Vocabulary == 0:
		return "its config.json does not give the usual numbers of layers, heads, hidden units and tokens"
	}
	for index := range count {
		layer, err := d.layer(index, count)
		if err != nil {
			return err.Error()
		}
		m.Layers = append(m.Layers, layer)
	}
	if key := d.foreignKey(m); key != "" {
		return fmt.Sprintf("its config.json has %s, a design that the formulas do not cover", key)
	}
	if !m.HasCache(Full) && !m.HasCache(Sliding) && !m.HasCache(Latent) {
		return "it has no attention layers"
	}
	m.Input = []Tensor{{Name: "embed_tokens", Part: Embedding, Inputs: m.Vocabulary, Outputs: d.hidden}}
	if width := d.size("hidden_size_per_layer_input"); width > 0 {
		m.Input = append(m.Input, Tensor{Name: "embed_tokens_per_layer", Part: Embedding, Inputs: m.Vocabulary, Outputs: width, Copies: count})
	}
	m.Head = Tensor{Name: "lm_head", Part: Embedding, Inputs: d.hidden, Outputs: m.Vocabulary}
	m.RotaryElements = d.rotaryElements(m.Context)
	return ""
}

func (d decoder) architecture() string {
	name, _ := d.root.at(0, "architectures").(string)
	return name
}

func (d decoder) generates(architecture string) bool {
	if architecture == "" {
		return !d.isSet("type_vocab_size")
	}
	endsWith := func(suffix string) bool { return strings.HasSuffix(architecture, suffix) }
	return d.nested || slices.ContainsFunc([]string{"ForCausalLM", "ForConditionalGeneration", "LMHeadModel", "ChatGLMModel"}, endsWith)
}

// foreignKey finds a key that shows a kind of layer which build has not accounted for.
func (d decoder) foreignKey(m *Model) string {
	signs := []string{
		"compress_ratio", "sparse_attention", "block_configs", "cross_attention_layers", "linear_attn_config", "altup",
		"use_cla", "zero_expert", "lru_width", "num_mem_blocks", "total_ut_steps", "kv_reuse", "attn_config", "ffn_config",
	}
	if !m.HasCache(State) {
		signs = append(signs, "mamba", "ssm_", "linear_num", "conv_", "layer_group_size", "mixer_types")
	}
	if !m.HasExperts() {
		signs = append(signs, "n_experts", "num_experts", "moe_")
	}
	if slices.Contains(d.list("attn_type_list"), any(0.0)) {
		return "attn_type_list"
	}
	for _, key := range slices.Sorted(maps.Keys(d.config)) {
		if d.isSet(key) && slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(key, sign) }) {
			return key
		}
	}
	return ""
}
