package crashlog

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

// The files in testdata are parts of what vLLM printed on a CPU. Every log in this file is made up.

func traceback(prefix string, frames int, exception string) string {
	frame := prefix + "  File \"/app/engine.py\", line 7, in start\n" + prefix + "    raise RuntimeError(\"CUDA out of memory\")\n"
	return prefix + "Traceback (most recent call last):\n" + strings.Repeat(frame, frames) + prefix + exception + "\n"
}

func TestRealLogs(t *testing.T) {
	for file, want := range map[string]string{
		"vllm-core-dies.log":      "KeyError: 'chatcmpl-9ab98d5bd99529da-baec5bd6'",
		"vllm-worker-asserts.log": "    assert self.intermediate_tensors is not None\nAssertionError",
	} {
		log, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		if got := Read(string(log)); !strings.HasSuffix(strings.Join(got.FirstError, "\n"), want) || got.Known != nil {
			t.Errorf("%s: got %+v, want the first error %q", file, got, want)
		}
	}
}

func TestTheFirstErrorIsFound(t *testing.T) {
	const core = "\x1b[1;36m(EngineCore pid=21)\x1b[0;0m ERROR 01-02 03:04:05 [core.py:5] "
	second := traceback("(APIServer pid=1) ", 200, "RuntimeError: Engine core initialization failed. See root cause above.")
	for name, tt := range map[string]struct{ log, want string }{
		"above a long traceback": {traceback(core, 30, "ValueError: bad rope") + second, "ValueError: bad rope"},
		"below a warning's":      {traceback("WARNING 01-02 03:04:05 [ops.py:1] ", 2, "ImportError: optional") + traceback("", 2, "OSError: real"), "OSError: real"},
		"of several lines":       {traceback("", 2, "pydantic.ValidationError: 1 error\n  Value error, no such type") + second, "pydantic.ValidationError: 1 error\n  Value error, no such type"},
		"of a rank, with CRLF":   {"[rank1]: KeyError: 'a'\r\n" + second, "KeyError: 'a'"},
		"in Java":                {"Exception in thread \"main\" a.ConfigException: no dir\n\tat a.B.c(B.java:1)\n", `Exception in thread "main" a.ConfigException: no dir`},
		"in Go":                  {"level=error msg=retrying\npanic: no config\n\ngoroutine 1 [running]:\n", "panic: no config"},
		"only logged":            {"I0102 loading\nE0102 03:04:05 model.cc:1] no version\n\nbye\n", "E0102 03:04:05 model.cc:1] no version"},
		"none":                   {"loading\n0 errors so far\n", ""},
	} {
		got := Read(tt.log)
		if strings.Join(got.FirstError, "\n") != tt.want || got.Known != nil {
			t.Errorf("%s: got %+v, want the first error %q", name, got, tt.want)
		}
		if slices.ContainsFunc(got.End, func(line string) bool { return strings.Contains(line, "engine.py") }) {
			t.Errorf("%s: the end has frames: %q", name, got.End)
		}
	}
}

func TestWhatFollowsAnErrorIsNotLost(t *testing.T) {
	got := Read("KeyError: 'x'\n\n" + strings.Repeat("ValueError: unknown type x\n", 8) + "giving up\n")
	if !slices.Equal(got.Later, []string{"ValueError: unknown type x"}) || !slices.Equal(got.End, []string{"giving up"}) {
		t.Errorf("got %+v", got)
	}
}

func TestALogWithoutAnErrorShowsItsEnd(t *testing.T) {
	var log strings.Builder
	for i := range 100 {
		fmt.Fprintf(&log, "10%%\rstep %d\n", i)
	}
	if got := Read(log.String()).End; len(got) != endLines || got[endLines-1] != "step 99" {
		t.Errorf("got %q", got)
	}
}

func TestKnownFailures(t *testing.T) {
	covered := map[string]bool{}
	for log, want := range map[string]string{
		"ValueError: 16 GiB KV cache is needed, which is larger than the available KV cache memory (2 GiB). Based on the available memory, the estimated maximum model length is 16384.": "--max-model-len=16384 to args",

		"ValueError: 16 GiB KV cache is needed, which is larger than the available KV cache memory (2 GiB).":    "smaller --max-model-len",
		"llama_init_from_model: failed to initialize the context: failed to allocate buffer for kv cache":       "--ctx-size",
		"RuntimeError: Not enough memory. Please try to increase --mem-fraction-static.":                        "raise accelerators",
		"ValueError: Free memory on device cuda:0 (3.5/79.1 GiB) on startup is less than desired":               "only 3.5 of the accelerator's 79.1 GiB",
		"torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2 GiB\nDistNetworkError: reset":          "raise accelerators",
		"ValueError: max_model_len (9000) is greater than the derived max_model_len (n_positions=2048 or more)": "--max-model-len=2048",
		"ValueError: Total number of attention heads (28) must be divisible by tensor parallel size (8).":       "parallelism.tensor to a divisor of 28",
		"HTTPError: 401\n\nhuggingface_hub.errors.GatedRepoError: 401 Client Error.":                            "weights: {token:",
		"vllm: error: unrecognized arguments: --max-len=5":                                                      "the flag --max-len ",
		"INFO 01-02 03:04:05 [__init__.py:243] No platform detected, vLLM is running on UnspecifiedPlatform":    "sees no accelerator",
		"Error while creating shared memory segment /dev/shm/nccl-a (size 7), error: No space left on device":   "sharedMemory",
		"OSError: [Errno 28] No space left on device":                                                           "weights: {cache:",
		"torch.distributed.DistStoreError: Timed out after 601 seconds waiting for clients. 1/2 joined.":        "NCCL_SOCKET_IFNAME",
	} {
		report := Read("starting\n" + log + "\n")
		known := report.Known
		if known == nil || !strings.Contains(known.Cause+" "+known.Fix+" "+known.LLMFix, want) || len(report.FirstError) == 0 {
			t.Errorf("%q: got %+v and %+v, want %q", log, report, known, want)
			continue
		}
		covered[known.pattern] = true
	}
	if len(covered) != len(knownFailures()) {
		t.Errorf("%d of %d known failures have a sample", len(covered), len(knownFailures()))
	}
}

func TestRanksThatLostAPeerDoNotBlameTheNetwork(t *testing.T) {
	log := traceback("[rank1]: ", 3, "KeyError: 'a'") + traceback("[rank0]: ", 3, "torch.distributed.DistNetworkError: reset by peer")
	if known := Read(log).Known; known != nil {
		t.Errorf("got %+v", known)
	}
}
