package motor_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
	"github.com/mlplat/kubectl-mlplat/internal/motor/objects"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

// TestBashReadsTheValuesAsMeant runs the injected function. Only $ is live, and only in env.json.
func TestBashReadsTheValuesAsMeant(t *testing.T) {
	const text = "two\nlines\t\"quoted\" 'single' `date` back\\slash ! 模型 \n}\n"
	quoted, _ := json.Marshal(text)
	input := inputOf(t, motorfixture.June, "motor_engine_prefill_config.engine_config.served_model_name=$(echo no)\"")
	input.Env.Text = `{
		"motor_common_env": {"BASE": "/opt", "SHARED": "common"},
		"motor_engine_prefill_env": {
			"SHARED": "own", "DERIVED": "$BASE/lib:${UNSET:-none}", "TEXT": ` + string(quoted) + `,
			"FLAG": true, "NOTHING": null, "NUMBER": 1.10, "OBJECT": {"a": ["$BASE", 1]}
		}
	}`
	memory := emptyMemory()
	objects.PinServiceID(parse(t, input), memory, mustParseTime(t, "2026-06-30T16:00:01Z"))
	want := map[string]string{
		"SHARED": "own", "DERIVED": "/opt/lib:none", "TEXT": text, "FLAG": "True", "NOTHING": "None", "NUMBER": "1.10",
		"OBJECT": `{"a":["$BASE",1]}`, "MODEL_NAME": `$(echo no)"`, "ENGINE_TYPE": "vllm", "NORTH_PLATFORM": "None",
		"SERVICE_ID": "chat_20260701000001",
	}
	script := configMap(t, render(t, input, memory))["engine.sh"]
	for name := range want {
		script += `printf '%s=%s\0' ` + name + ` "$` + name + "\"\n"
	}
	bash := exec.CommandContext(t.Context(), "bash", "-c", script)
	bash.Env = []string{"ROLE=prefill"}
	output, err := bash.Output()
	if err != nil {
		t.Fatalf("%v, running:\n%s", err, script)
	}
	got := map[string]string{}
	for pair := range strings.SplitSeq(strings.TrimSuffix(string(output), "\x00"), "\x00") {
		name, value, _ := strings.Cut(pair, "=")
		got[name] = value
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func mustParseTime(t *testing.T, text string) time.Time {
	t.Helper()
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return moment
}

func TestAUsedCheckoutGivesTheSameScripts(t *testing.T) {
	checkout := motorfixture.Checkout(motorfixture.June)
	for path, function := range map[string]string{"startup/common.sh": "set_common_env", "startup/roles/engine.sh": "set_decode_env"} {
		stale := "function " + function + "() {\n    export STALE=1\n}\n" + string(checkout[path].Data)
		checkout[path].Data = []byte(strings.ReplaceAll(stale, "\n", "\r\n"))
	}
	clean, used := inputOf(t, motorfixture.June), inputOf(t, motorfixture.June)
	var err error
	if used.Scripts, err = config.ReadCheckout(checkout); err != nil {
		t.Fatal(err)
	}
	got := configMap(t, render(t, used, bundle.Memory{}))
	if diff := cmp.Diff(configMap(t, render(t, clean, bundle.Memory{})), got); diff != "" {
		t.Error(diff)
	}
	if script := got["common.sh"]; strings.Count(script, "function set_mf_store_env") != 1 || !strings.Contains(script, "OWN_FUNCTION") {
		t.Errorf("common.sh must keep its own set_mf_store_env, and only that:\n%s", script)
	}
}

func TestAnIncompleteCheckoutNamesWhatItLacks(t *testing.T) {
	checkout := motorfixture.Checkout(motorfixture.Newer)
	delete(checkout, "probe/probe.py")
	delete(checkout, "prestop/prestop.sh")
	if _, err := config.ReadCheckout(checkout); err == nil || err.Error() != "it lacks probe/probe.py, prestop/prestop.sh" {
		t.Errorf("got %v", err)
	}
}
