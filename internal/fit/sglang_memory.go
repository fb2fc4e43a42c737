package fit

import (
	"cmp"
	"math"

	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
)

func (g *sglang) fraction() float64 {
	return cmp.Or(g.flags.number("--mem-fraction-static"), g.defaultFraction())
}

// defaultFraction leaves room for activations and graphs, by rules of thumb for each size of card.
func (g *sglang) defaultFraction() float64 {
	card := float64(g.Card.UnitMemory()) / mib
	chunk, graphBatch := g.batchSizes(card / 1024)
	role := g.Engine.Role

	activationTokens := max(chunk, 2048)
	if role == "decode" {
		activationTokens = 2048
	}
	reserve := 512 + 1.5*activationTokens + 128*float64(g.Layout.Tensor*g.Layout.Pipeline)
	if graphs := !g.flags.has("--disable-cuda-graph"); graphs && role != "prefill" {
		reserve += 2 * graphBatch
		if copies := float64(g.attentionCopies()); copies > 1 {
			reserve += 3 * graphBatch * copies
		}
	}
	switch {
	case role == "decode" || g.flags.has("--disable-cuda-graph"):
	case g.Model.HasCache(checkpoint.Latent):
		reserve += 1536
	default:
		// 8 MiB for each size of prefill graph.
		reserve += 8 * (38 + (min(chunk, 4096)-1024)/256 + max(chunk-4096, 0)/512)
	}
	if card > 60*1024 {
		reserve = max(reserve, 10240)
	}
	fraction := max(math.Round(1000*(card-reserve)/card)/1000, 0)
	if e := g.Model.Encoder; e != nil && role != "decode" && !g.loading.withoutEncoder {
		complexity := float64(e.Layers) * float64(e.Hidden) * float64(e.Hidden) / (24 * 1024 * 1024)
		fraction *= 0.95 * min(max(1-0.1*(complexity-1), 0.8), 1.05)
	}
	return fraction
}

// batchSizes returns the tokens of a prefill chunk, and the largest batch that gets a graph.
func (g *sglang) batchSizes(cardGiB float64) (chunk, graphBatch float64) {
	var widelySplit float64
	switch {
	case cardGiB < 20:
		chunk, graphBatch, widelySplit = 2048, 8, 8
	case cardGiB < 35:
		chunk, graphBatch, widelySplit = 4096, 48, 160
	case cardGiB < 60:
		chunk, graphBatch, widelySplit = 4096, 32, 160
	case cardGiB < 160:
		chunk, graphBatch, widelySplit = 8192, 256, 512
	default:
		chunk, graphBatch, widelySplit = 16384, 512, 512
	}
	if g.Layout.Tensor >= 4 {
		graphBatch = widelySplit
	}
	return cmp.Or(g.flags.number("--chunked-prefill-size"), chunk), cmp.Or(g.flags.number("--cuda-graph-max-bs"), graphBatch)
}

// start follows SGLang: the pool is a fraction of what is free before loading, less the weights.
func (g *sglang) start(o outlook) (Memory, *obstacle) {
	total := o.total(g.Card)
	free := total - o.driverContext() - min(o.collectives(g.Card, g.Layout.Tensor), o.pick(1, 1, 2)*gib)
	budget := max(g.fraction()*free, 0)

	m := Memory{Total: total, Tokens: math.MaxInt32}
	for _, s := range g.loading.stages() {
		weights := g.loading.weights(s, o)
		m.Weights = max(m.Weights, weights)
		if perToken := g.perToken(s); perToken > 0 {
			m.Tokens = min(m.Tokens, whole((budget-weights)/perToken))
		}
	}
	m.Cache = max(budget-m.Weights, 0)
	m.Overhead = total - budget
	if most := whole(g.flags.number("--max-total-tokens")); most > 0 {
		m.Tokens = min(m.Tokens, most)
	}
	m.MaxContext = min(m.Tokens, max(g.limit, g.context))
	switch {
	case m.Tokens == 0:
		return m, refuse(CauseWeights, "each accelerator needs %s for weights, and SGLang may use %s of its %s (--mem-fraction-static %.3g)",
			Size(m.Weights), Size(budget), Size(total), g.fraction())
	case m.Tokens < g.context:
		return m, caution(CauseCache, "requests are capped at %s tokens rather than %s: %s of weights leave %s of KV cache",
			Number(m.Tokens), Number(g.context), Size(m.Weights), Size(m.Cache))
	default:
		return m, nil
	}
}

// perToken is what a token costs of the pool, with the parts that SGLang gives to windows and to states.
func (g *sglang) perToken(s stage) float64 {
	windowShare := 1.0
	if g.Model.HasCache(checkpoint.Full) && !g.flags.has("--disable-hybrid-swa-memory") {
		windowShare = cmp.Or(g.flags.number("--swa-full-tokens-ratio"), 0.8)
	}
	var sum float64
	for _, layer := range s.layers {
		bytes := g.cache.perToken(layer.Cache)
		if layer.Cache.Kind == checkpoint.Sliding {
			bytes *= windowShare
		}
		sum += bytes
	}
	if g.Model.HasCache(checkpoint.State) {
		sum *= 1 + cmp.Or(g.flags.number("--mamba-full-memory-ratio"), 0.9)
	}
	return sum
}
