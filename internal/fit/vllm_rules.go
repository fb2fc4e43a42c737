package fit

import (
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/device"
	"github.com/mlplat/kubectl-mlplat/internal/fit/checkpoint"
)

func (v *vllm) rules() []*obstacle {
	return []*obstacle{v.hardwareRule(), v.dtypeRule(), v.loading.divisibility(), v.expertRule(), v.contextRule(), v.shareRule()}
}

func (v *vllm) hardwareRule() *obstacle {
	least := map[checkpoint.Scheme]device.Capability{
		checkpoint.GPTQ: {Major: 6}, checkpoint.AWQ: {Major: 7, Minor: 5}, checkpoint.Integer: {Major: 7, Minor: 5},
		checkpoint.FP8: {Major: 7, Minor: 5}, checkpoint.NVFP4: {Major: 7, Minor: 5},
		checkpoint.ModelOptFP8: {Major: 8}, checkpoint.MXFP4: {Major: 8}, checkpoint.W4A8: {Major: 9},
	}
	schemes := v.Model.Quantization.Schemes
	if v.loading.quantizeTo > 0 {
		schemes = []checkpoint.Scheme{checkpoint.FP8}
	}
	for _, scheme := range schemes {
		if v.Card.Capability.Below(least[scheme]) {
			return refuse(CauseHardware, "%s weights need compute capability %s, and the card has %s", scheme, least[scheme], v.Card.Capability)
		}
	}
	return nil
}

func (v *vllm) dtypeRule() *obstacle {
	switch asked := askedDType(v.flags); {
	case asked == "bfloat16" && v.lacksBFloat16():
		return refuse(CauseDType, "bfloat16 needs compute capability 8.0, and the card has %s", v.Card.Capability)
	case asked == "float16" && v.refusesFloat16():
		return refuse(CauseDType, "vLLM does not run %s models in float16, in which they are unstable", v.Model.Family)
	case asked != "" && asked != "bfloat16" && slices.Contains(v.Model.Quantization.Schemes, checkpoint.MXFP4):
		return refuse(CauseDType, "MXFP4 weights run only in bfloat16, not in %s", asked)
	default:
		return nil
	}
}

func (v *vllm) expertRule() *obstacle {
	if v.loading.wholeExperts && !v.Model.HasExperts() {
		return refuse(CauseLayout, "--enable-expert-parallel needs a model with experts, and this one has none")
	}
	return nil
}

func (v *vllm) allowsLongContext() bool {
	return v.limit == 0 || IsOn(v.Engine.Env["VLLM_ALLOW_LONG_MAX_MODEL_LEN"])
}

func (v *vllm) contextRule() *obstacle {
	if v.context > max(v.limit, v.Model.Context.Lengths["model_max_length"]) && !v.allowsLongContext() {
		return refuse(CauseContextLimit, "--max-model-len %d is beyond the model's limit of %s tokens", v.context, Number(v.limit))
	}
	return nil
}

// shareRule is vLLM's first test: what it is told to use must be free, and its own driver context is there already.
func (v *vllm) shareRule() *obstacle {
	if v.Card.UnitMemory() == 0 {
		return nil
	}
	spare := (1 - v.share) * likely.total(v.Card)
	switch {
	case v.Card.Sharing == device.TimeSlicing && v.share > 0.5:
		return caution(CauseShare, "the card is time-sliced, and vLLM starts only while other pods leave it %g of the card's memory", v.share)
	case v.Card.Vendor != device.NVIDIA || !v.Card.Whole() || v.sizesPoolLast() || v.version.before(0, 10):
		return nil
	case spare < favourable.driverContext()/2:
		return refuse(CauseShare, "--gpu-memory-utilization %g is more than is free: vLLM's own CUDA context takes about 0.5 GiB first", v.share)
	case spare < adverse.driverContext():
		return caution(CauseShare, "--gpu-memory-utilization %g leaves %s, and vLLM's own CUDA context takes about 0.5 GiB first", v.share, Size(spare))
	default:
		return nil
	}
}
