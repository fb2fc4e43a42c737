//go:build linux

package llm

import (
	"strings"
	"testing"
)

// standInClients replaces the clients of both hubs. The first download of a flaky model fails.
const standInClients = `
import sys, types, prefetch
prefetch.PAUSE_SECONDS = 0
files = "config.json a.safetensors a.bin 2_Dense/b.bin original/c.pth m-Q4.gguf m-Q8.gguf".split()
failures = [ConnectionError("reset")]
def model_info(model, revision):
    if model == "gated":
        error = Exception("no access"); error.response = types.SimpleNamespace(status_code=403); raise error
    return types.SimpleNamespace(siblings=[types.SimpleNamespace(rfilename=name) for name in files])
def snapshot_download(model, revision, cache_dir, allow_patterns=["from ModelScope"]):
    if model == "flaky" and failures: raise failures.pop()
    print("fetched", *allow_patterns, "at", revision); return "absent/snapshots/main"
sys.modules["huggingface_hub"] = sys.modules["modelscope"] = sys.modules["__main__"]
prefetch.main()`

func TestPrefetchScript(t *testing.T) {
	for _, c := range []struct {
		args, env, want string
		fails           bool
	}{
		{args: "m --revision v2", want: "fetched config.json a.safetensors 2_Dense/b.bin at v2"},
		{args: "m:q8", want: "original/c.pth m-Q8.gguf at None"},
		{args: "m", env: "VLLM_USE_MODELSCOPE=True", want: "fetched from ModelScope"},
		{args: "flaky", want: "attempt 1 of 5 failed, resuming: reset"},
		{args: "gated", want: "Error: cannot download gated: no access", fails: true},
	} {
		got, err := python(t, strings.Fields(c.env), append([]string{"-c", standInClients}, strings.Fields(c.args)...)...).CombinedOutput()
		if !strings.Contains(string(got), c.want) || (err != nil) != c.fails || strings.Contains(string(got), "attempt 2") {
			t.Errorf("%s: got %v and %s, want %q", c.args, err, got, c.want)
		}
	}
}
