package crashlog

import "regexp"

// Failure is a way of failing that users meet again and again.
type Failure struct {
	// Cause says it in plain words.
	Cause string
	// Fix names the keys to change. LLMFix takes its place for an LLM, which has more of them.
	Fix, LLMFix string
	// NoDevice marks the failure whose fix depends on the pod and the cluster.
	NoDevice bool

	// pattern matches one line. Its groups fill in ${1} and ${2} above.
	pattern string
	// followsOthers marks what the survivors print when a process dies, which counts only as the first error.
	followsOthers bool
}

// knownFailures has the more specific of two patterns first.
func knownFailures() []Failure {
	const smallCache = "the memory left for the KV cache cannot hold one request of the full context length"
	return []Failure{{
		pattern: `(?:estimated maximum model length is |can be stored in KV cache \()([1-9]\d*)`,
		Cause:   "the memory left for the KV cache holds only ${1} tokens, less than the context length",
		Fix:     "add --max-model-len=${1} to args, or raise accelerators",
	}, {
		pattern: `KV cache is needed, which is larger than the available`,
		Cause:   smallCache,
		Fix:     "add a smaller --max-model-len to args, or raise accelerators",
	}, {
		pattern: `failed to allocate buffer for kv cache`,
		Cause:   smallCache,
		Fix:     "add a smaller --ctx-size to args",
	}, {
		pattern: `No available memory for the cache blocks|Not enough memory\. Please try to increase --mem-fraction-static`,
		Cause:   "the weights leave no accelerator memory for the KV cache",
		Fix:     "raise accelerators, or choose a smaller or quantized model",
	}, {
		pattern: `Free memory on device \S* ?\(([\d.]+)/([\d.]+) GiB\) on startup is less than desired`,
		Cause:   "only ${1} of the accelerator's ${2} GiB are free, so something else is using it",
		Fix:     "add a lower --gpu-memory-utilization to args, or choose other nodes with nodeSelector",
	}, {
		pattern: `(?:CUDA|HIP|NPU) out of memory|CUDA error: out of memory|cudaMalloc failed: out of memory`,
		Cause:   "the accelerator ran out of memory",
		Fix:     "choose larger accelerators with nodeSelector, or load a smaller model",
		LLMFix:  "raise accelerators to spread the model over more of them, or choose a smaller or quantized model",
	}, {
		pattern: `max_model_len \((\d+)\) is greater than the derived max_model_len \(\w+=(\d+)`,
		Cause:   "a context of ${1} tokens is more than the model's ${2}",
		Fix:     "set --max-model-len=${2} in args",
	}, {
		pattern: `attention heads \((\d+)\) must be divisible by tensor parallel size \((\d+)\)`,
		Cause:   "the model's ${1} attention heads cannot be split over ${2} accelerators",
		Fix:     "set accelerators to a divisor of ${1}",
		LLMFix:  "set parallelism.tensor to a divisor of ${1}",
	}, {
		pattern: `GatedRepoError|Cannot access gated repo|trying to access a gated repo`,
		Cause:   "the model is gated, and the pod has no token that may read it",
		Fix:     "accept the model's terms on the hub, and set env: {HF_TOKEN: {secret: NAME, key: KEY}}",
		LLMFix:  "accept the model's terms on the hub, and set weights: {token: {secret: NAME, key: KEY}}",
	}, {
		pattern: `error: (?:unrecognized arguments|invalid argument): (-[^\s=]+)`,
		Cause:   "the program in this image does not know the flag ${1}",
		Fix:     "correct or remove it in args, or set image to a version that has it",
	}, {
		pattern: `No platform detected|Failed to infer device type|No (?:CUDA|HIP) GPUs are available|Found no NVIDIA driver` +
			`|no CUDA-capable device is detected|^ImportError: libcuda\.so`,
		Cause:    "the program sees no accelerator",
		NoDevice: true,
	}, {
		pattern: `Error while creating shared memory segment|insufficient shared memory|Insufficient space in /dev/shm` +
			`|No space left on device.*/dev/shm|/dev/shm.*No space left on device`,
		Cause: "/dev/shm is too small",
		Fix:   "raise sharedMemory, and the memory limit with it",
	}, {
		pattern: `No space left on device`,
		Cause:   "a disk is full",
		Fix:     "put what the program writes on a larger volume, under mounts",
		LLMFix:  "keep downloads on a volume that is large enough, with weights: {cache: {claim: NAME}}",
	}, {
		pattern:       `DistStoreError|DistNetworkError|Gloo connectFullMesh failed|client socket has timed out|socketStartConnect: Connect to .* failed`,
		followsOthers: true,
		Cause:         "the ranks cannot reach each other",
		Fix: "let the pods reach each other on every port (see the namespace's NetworkPolicies); " +
			"if they have several networks, name one in env as NCCL_SOCKET_IFNAME and GLOO_SOCKET_IFNAME",
	}}
}

// recognize returns the known failure that comes first in the log, and the position of its line.
func recognize(lines []line, errors []int) (*Failure, int) {
	var found *Failure
	before := len(lines)
	for _, failure := range knownFailures() {
		pattern := regexp.MustCompile(failure.pattern)
		for i, l := range lines[:before] {
			if failure.followsOthers && len(errors) > 0 && i >= errors[0]+messageLines {
				break
			}
			// A warning may tell of what the program went on to survive. Only the lack of a device is told that lightly.
			if l.isFrame || l.harmless() && !failure.NoDevice {
				continue
			}
			if groups := pattern.FindStringSubmatchIndex(l.text); groups != nil {
				fill := func(template string) string { return string(pattern.ExpandString(nil, template, l.text, groups)) }
				failure.Cause, failure.Fix, failure.LLMFix = fill(failure.Cause), fill(failure.Fix), fill(failure.LLMFix)
				found, before = &failure, i
				break
			}
		}
	}
	return found, before
}
