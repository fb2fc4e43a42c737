package llm

import (
	"cmp"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// Parallelism is how an instance is split over its accelerators, as far as the user decides it.
type Parallelism struct {
	// Tensor splits each layer.
	Tensor *int32 `json:"tensor,omitempty"`
	// Pipeline gives each stage some of the layers.
	Pipeline *int32 `json:"pipeline,omitempty"`
	// Data runs that many copies inside the instance.
	Data *int32 `json:"data,omitempty"`
}

// Split is a complete parallelism.
type Split struct{ Tensor, Pipeline, Data int64 }

// devices is the number of ranks in an instance. Without accelerators each pod counts as one.
func (p Pool) devices() int64 { return int64(*p.Pods) * max(int64(*p.Accelerators), 1) }

// split gives the devices that the user's numbers leave over to one of the others. The result may not add up.
func (l *LLM) split(p Pool) Split {
	given := p.Parallelism
	orOne := func(n *int32) int64 { return min(max(int64(*cmp.Or(n, new(int32))), 1), maxRanks) }
	split := Split{Tensor: orOne(given.Tensor), Pipeline: orOne(given.Pipeline), Data: orOne(given.Data)}
	rest := max(p.devices()/(split.Tensor*split.Pipeline*split.Data), 1)
	perPod := max(int64(*p.Accelerators), 1)
	// vLLM's KV transfer cannot read into a pipeline, and reads from one only for some models.
	transfersKV := l.Engine == EngineVLLM && p.Role != RoleEngine
	switch {
	case given.Tensor == nil && given.Pipeline == nil && l.Engine == EngineVLLM && !transfersKV && rest%perPod == 0:
		// Stages exchange far less than tensor ranks do, so they are what crosses the network.
		split.Tensor, split.Pipeline = perPod, rest/perPod
	case given.Tensor == nil:
		split.Tensor = rest
	case given.Pipeline == nil && !transfersKV:
		split.Pipeline = rest
	case given.Data == nil && transfersKV:
		split.Data = rest
	}
	return split
}

func (l *LLM) validateParallelism(v *component.Validator, llmPath string, p Pool) {
	at := p.Path(llmPath) + ".parallelism"
	if p.own.Parallelism == (Parallelism{}) && p.Parallelism != (Parallelism{}) {
		at = llmPath + ".parallelism"
	}
	if !l.isDistributed() {
		if p.Parallelism != (Parallelism{}) {
			v.Errorf(at, "is for vllm and sglang; give %s its own flags in args", l.Engine)
		}
		return
	}
	for key, n := range map[string]*int32{"tensor": p.Parallelism.Tensor, "pipeline": p.Parallelism.Pipeline, "data": p.Parallelism.Data} {
		if n != nil && (*n < 1 || *n > maxRanks) {
			v.Between(document.Child(at, key), *n, 1, maxRanks)
			return
		}
	}

	split, pods := p.Split, int64(*p.Pods)
	ranks := split.Tensor * split.Pipeline * split.Data
	switch {
	case *p.Accelerators > 0 && ranks != p.devices():
		v.Errorf(at, "tensor %d x pipeline %d x data %d needs %d accelerators, but each %s instance has %d (pods %d x accelerators %d); make the two equal",
			split.Tensor, split.Pipeline, split.Data, ranks, p.Role, p.devices(), pods, *p.Accelerators)
	case ranks%pods != 0:
		v.Errorf(at, "tensor %d x pipeline %d x data %d cannot be shared evenly by %d pods", split.Tensor, split.Pipeline, split.Data, pods)
	case l.Engine == EngineVLLM && p.Role == RoleDecode && split.Pipeline > 1:
		v.Errorf(at, "vLLM cannot decode with pipeline parallelism; use tensor or data")
	case l.Engine == EngineVLLM && !oneDividesOther(split.Data, pods):
		v.Errorf(at, "data %d cannot be laid out on %d pods; one must be a multiple of the other", split.Data, pods)
	case l.Engine == EngineSGLang && !oneDividesOther(split.Pipeline, pods):
		v.Errorf(at, "pipeline %d cannot be laid out on %d pods; one must be a multiple of the other", split.Pipeline, pods)
	case l.Engine == EngineSGLang && split.Data > 1 && pods > 1:
		v.Errorf(at, "SGLang has no data parallelism across pods; add instances, or pass --attn-dp-size in args")
	}
}

func oneDividesOther(a, b int64) bool { return a%b == 0 || b%a == 0 }
