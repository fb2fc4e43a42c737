package lookupfixture

import (
	"encoding/binary"
	"maps"
	"slices"
)

// The configs of made-up models with common shapes.
const (
	// Config8B has 15.0 GiB of weights, and keeps 128 KiB for each token.
	Config8B = `{"architectures": ["DemoForCausalLM"], "model_type": "demo", "dtype": "bfloat16", "hidden_act": "silu",
		"num_hidden_layers": 32, "hidden_size": 4096, "intermediate_size": 14336, "num_attention_heads": 32,
		"num_key_value_heads": 8, "vocab_size": 128256, "max_position_embeddings": 131072, "tie_word_embeddings": false}`
	// Config32B has 61.0 GiB of weights and 64 heads.
	Config32B = `{"architectures": ["DemoForCausalLM"], "model_type": "demo", "dtype": "bfloat16", "hidden_act": "silu",
		"num_hidden_layers": 64, "hidden_size": 5120, "intermediate_size": 25600, "num_attention_heads": 64, "head_dim": 128,
		"num_key_value_heads": 8, "vocab_size": 151936, "max_position_embeddings": 40960, "tie_word_embeddings": false}`
	// Config1B fits any card.
	Config1B = `{"architectures": ["DemoForCausalLM"], "model_type": "demo", "dtype": "bfloat16", "hidden_act": "silu",
		"num_hidden_layers": 16, "hidden_size": 2048, "intermediate_size": 8192, "num_attention_heads": 32,
		"num_key_value_heads": 8, "vocab_size": 32000, "max_position_embeddings": 8192, "tie_word_embeddings": true}`
)

// Model is a repository that has only a config.
func Model(config string) Repository {
	return Repository{Files: map[string]string{"config.json": config}}
}

// GGUFHeader is the start of a GGUF file, up to where the tokens of its vocabulary would follow.
func GGUFHeader(architecture string, numbers map[string]uint32, vocabulary uint64) string {
	const typeUint32, typeString, typeArray = 4, 8, 9
	le := binary.LittleEndian
	header := le.AppendUint64(le.AppendUint64(le.AppendUint32([]byte("GGUF"), 3), 0), uint64(len(numbers)+2))
	text := func(s string) { header = append(le.AppendUint64(header, uint64(len(s))), s...) }
	key := func(name string, kind uint32) {
		text(name)
		header = le.AppendUint32(header, kind)
	}
	key("general.architecture", typeString)
	text(architecture)
	for _, name := range slices.Sorted(maps.Keys(numbers)) {
		key(architecture+"."+name, typeUint32)
		header = le.AppendUint32(header, numbers[name])
	}
	key("tokenizer.ggml.tokens", typeArray)
	return string(le.AppendUint64(le.AppendUint32(header, typeString), vocabulary))
}

// GGUF8B is the header of Config8B's model.
func GGUF8B() string {
	return GGUFHeader("llama", map[string]uint32{
		"block_count": 32, "embedding_length": 4096, "attention.head_count": 32, "attention.head_count_kv": 8, "context_length": 131072,
	}, 128256)
}
