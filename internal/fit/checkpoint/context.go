package checkpoint

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// longest bounds a context, far above any model's.
const longest = 1 << 30

// Context is what a config says about the longest request. Engines draw different limits from it.
type Context struct {
	// Lengths has the keys of config.json that state a length.
	Lengths map[string]int
	// Scaling is the type of RoPE scaling, and Factor how far it stretches the positions: 1 without it.
	Scaling string
	Factor  float64
	// Original is the length before scaling, or zero. OriginalInScaling is set if it stands beside Factor.
	Original          int
	OriginalInScaling bool
}

func readContext(d decoder) Context {
	c := Context{Lengths: map[string]int{}, Factor: 1}
	for _, key := range strings.Fields("max_position_embeddings n_positions max_seq_len seq_length model_max_length " +
		"max_target_positions max_sequence_length max_seq_length seq_len") {
		if length := int(min(d.number(key), longest)); length > 0 {
			c.Lengths[key] = length
		}
	}
	rope := d.object("rope_parameters").merged(d.object("rope_scaling"))
	// Some models have parameters for each kind of layer.
	for _, kind := range slices.Sorted(maps.Keys(rope)) {
		if inner := rope.object(kind); inner.isSet("factor") {
			rope = inner
			break
		}
	}
	c.Scaling = rope.text("rope_type", "type")
	c.Factor = min(cmp.Or(rope.number("factor"), 1), 1<<10)
	c.Original = rope.size("original_max_position_embeddings")
	c.OriginalInScaling = c.Original > 0
	c.Original = cmp.Or(c.Original, d.size("original_max_position_embeddings"))
	return c
}

func (d decoder) rotaryElements(c Context) float64 {
	positions := float64(c.Lengths["max_position_embeddings"])
	if c.Scaling == "linear" {
		positions *= c.Factor
	}
	share := cmp.Or(d.number("partial_rotary_factor"), d.object("rope_parameters").number("partial_rotary_factor"), 1)
	return positions * float64(cmp.Or(d.size("qk_rope_head_dim"), d.headSize())) * min(share, 1)
}
