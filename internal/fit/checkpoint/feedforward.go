package checkpoint

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

var errNoWidth = errors.New("its config.json does not give one width for its feed-forward layers")

func (d decoder) experts() int {
	return d.size("n_routed_experts", "num_local_experts", "num_experts", "moe_num_experts")
}

// hasExperts reports whether a layer routes to experts. Many models start with dense layers, or alternate.
func (d decoder) hasExperts(index int) bool {
	if d.experts() < 2 {
		return false
	}
	if listed := d.at(index, "mlp_layer_types", "moe_layer_freq"); listed != nil {
		return listed != "dense" && listed != 0.0
	}
	if index < d.size("first_k_dense_replace", "moe_layer_start_index", "num_dense_layers") || d.lists("mlp_only_layers", index) {
		return false
	}
	if period := d.size("moe_layer_freq"); period > 0 {
		return index%period == 0
	}
	return (index+1)%max(d.size("decoder_sparse_step", "interleave_moe_layer_step", "moe_layer_interval"), 1) == 0
}

func (d decoder) addDense(layer *Layer) error {
	width := d.size("dense_intermediate_size", "intermediate_size_mlp", "intermediate_size", "ffn_hidden_size", "ffn_dim", "n_inner")
	// GPT-2's descendants leave out the classic width.
	if width == 0 && d.isSet("layer_norm_epsilon") && !d.isSet("intermediate_size") {
		width = 4 * d.hidden
	}
	if width == 0 {
		return errNoWidth
	}
	d.addMLP(layer, "mlp", Dense, d.hidden, width, 1)
	layer.Activation += d.matrices() * width
	return nil
}

func (d decoder) addExperts(layer *Layer) error {
	width := d.size("moe_intermediate_size", "expert_intermediate_size", "intermediate_size")
	if width == 0 || d.list("moe_intermediate_size") != nil {
		return errNoWidth
	}
	layer.add(Tensor{Name: "mlp.gate", Part: Replicated, Inputs: d.hidden, Outputs: d.experts()})
	hidden := d.hidden
	if latent := d.size("moe_latent_size"); latent > 0 {
		layer.add(linear("mlp.fc1_latent_proj", Replicated, hidden, latent), linear("mlp.fc2_latent_proj", Replicated, latent, hidden))
		hidden = latent
	}
	// Gemma 4 has its experts beside a dense part, not in its place.
	name, besideDense := "mlp.experts.0", d.isSet("enable_moe_block")
	if besideDense {
		name = "experts.0"
	}
	d.addMLP(layer, name, Expert, hidden, width, d.experts())
	chosen := max(d.size("num_experts_per_tok", "experts_per_token", "top_k_experts", "moe_k", "moe_top_k"), 1)
	layer.Activation += chosen * (max(2*width, hidden) + width)

	shared := cmp.Or(
		d.size("shared_expert_intermediate_size", "moe_shared_expert_intermediate_size", "shared_intermediate_size", "share_expert_dim"),
		width*d.size("n_shared_experts", "num_shared_experts", "moe_num_shared_experts"))
	if strings.HasPrefix(d.family, "llama4") {
		shared = width
	}
	if shared > 0 {
		d.addMLP(layer, "mlp.shared_experts", SharedExpert, d.hidden, shared, 1)
	}
	if besideDense {
		return d.addDense(layer)
	}
	return nil
}

func (d decoder) addMLP(layer *Layer, name string, part Part, hidden, width, copies int) {
	tensors := []Tensor{
		projection(name+".down_proj", part, width, hidden),
		linear(name+".up_proj", part, hidden, width),
		linear(name+".gate_proj", part, hidden, width),
	}
	for _, tensor := range tensors[:d.matrices()] {
		tensor.Copies = copies
		layer.add(tensor)
	}
}

// matrices is 3 for a gated feed-forward part, and 2 for a plain one. Only the activation function tells them apart.
func (d decoder) matrices() int {
	activation := d.text("mlp_hidden_act", "hidden_act", "hidden_activation", "activation_function", "activation")
	gated := slices.Contains([]string{"silu", "swish"}, activation) || strings.Contains(activation, "glu")
	if activation == "" {
		gated = !d.isSet("layer_norm_epsilon")
	}
	if gated || strings.HasPrefix(d.family, "gemma") {
		return 3
	}
	return 2
}
