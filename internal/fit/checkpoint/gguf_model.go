package checkpoint

import (
	"cmp"
	"slices"
)

func (g *GGUF) model(weightBytes int64) *Model {
	keys := g.Keys
	m := &Model{
		Family: g.Architecture, GGUF: true, WeightBytes: weightBytes,
		Hidden: keys.size("embedding_length"), Vocabulary: cmp.Or(keys.size("vocab_size"), g.Vocabulary),
		Context: Context{Lengths: map[string]int{"context_length": int(min(keys.number("context_length"), longest))}, Factor: 1},
	}
	count := keys.size("block_count") - keys.size("nextn_predict_layers")
	switch {
	case count <= 0 || count > mostLayers || m.Hidden == 0 || !keys.isSet("attention.head_count") || keys.number("context_length") < 1:
		m.Uncovered = "its GGUF header does not give the usual numbers of layers, heads and positions"
	case keys["attention.causal"] == 0.0 || keys.isSet("decoder_start_token_id"):
		m.Uncovered = g.Architecture + " is not a decoder-only language model"
	case keys.isSet("attention.sliding_window") && !keys.isSet("attention.sliding_window_pattern") && g.slidingPeriod() == 0:
		m.Uncovered = "its GGUF header does not say which layers have a sliding window"
	case keys.isSet("attention.compress_ratios"):
		m.Uncovered = "its attention is compressed in a way that the formulas do not cover"
	case weightBytes == 0:
		m.Uncovered = "the size of its GGUF files is not known"
	default:
		for index := range count {
			layer := Layer{Cache: g.cache(index)}
			if index >= count-keys.size("attention.shared_kv_layers") {
				layer.Cache = Cache{}
			}
			m.Layers = append(m.Layers, layer)
		}
	}
	return m
}

// slidingPeriod is how often a layer has full attention, where llama.cpp knows that and the file does not say.
func (g *GGUF) slidingPeriod() int {
	if slices.Contains([]string{"llama", "phi3", "qwen2"}, g.Architecture) {
		return 1
	}
	known := map[string]int{"gemma2": 2, "gpt-oss": 2, "cohere2": 4, "exaone4": 4, "olmo2": 4, "gemma3n": 5, "gemma3": 6}
	return cmp.Or(g.Keys.size("attention.sliding_window_pattern"), known[g.Architecture])
}

// perLayer reads a key that holds one number, or one for each layer.
func (g *GGUF) perLayer(key string, index int) int {
	if n, listed := g.Keys.at(index, key).(float64); listed && n >= 0 {
		return int(min(n, largest))
	}
	return g.Keys.size(key)
}

func (g *GGUF) cache(index int) Cache {
	keys := g.Keys
	heads := g.perLayer("attention.head_count", index)
	cache := Cache{Kind: Full, Heads: heads}
	if _, given := keys["attention.head_count_kv"]; given {
		cache.Heads = g.perLayer("attention.head_count_kv", index)
	}
	if interval := keys.size("full_attention_interval"); cache.Heads == 0 || interval > 0 && (index+1)%interval != 0 {
		return Cache{Kind: State, Recurrent: keys.size("ssm.inner_size") * keys.size("ssm.state_size"), WideState: true}
	}
	cache.Key = cmp.Or(keys.size("attention.key_length"), keys.size("embedding_length")/max(heads, 1))
	cache.Value = cmp.Or(keys.size("attention.value_length"), cache.Key)

	period := g.slidingPeriod()
	slides := period > 0 && (index+1)%period != 0
	if listed := keys.at(index, "attention.sliding_window_pattern"); listed != nil {
		slides = listed != 0.0
	}
	switch {
	case keys.isSet("attention.key_length_mla"):
		cache.Kind, cache.Value = Latent, 0
	case slides && keys.isSet("attention.sliding_window"):
		cache.Kind, cache.Window = Sliding, keys.size("attention.sliding_window")
		cache.Key = cmp.Or(keys.size("attention.key_length_swa"), cache.Key)
		cache.Value = cmp.Or(keys.size("attention.value_length_swa"), cache.Value)
	}
	return cache
}
