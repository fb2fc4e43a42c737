package formats_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/exit"
	"github.com/mlplat/kubectl-mlplat/internal/formats"
	"github.com/mlplat/kubectl-mlplat/internal/motor"
	"github.com/mlplat/kubectl-mlplat/internal/source"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

// inMotorFolder moves to a new folder, which has a checkout in motor/ and the two files, as save gives them, in conf/.
func inMotorFolder(t *testing.T, save func(string) string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.CopyFS("motor/examples/deployer", motorfixture.Checkout(motorfixture.June)); err != nil {
		t.Fatal(err)
	}
	saveMotorFile(t, "conf/user_config.json", save(motorfixture.UserConfig))
	saveMotorFile(t, "conf/env.json", save(motorfixture.Env))
}

func saveMotorFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func motorRequest(t *testing.T, paths motor.Paths, files ...string) formats.Request {
	t.Helper()
	opened, err := formats.Open(files, strings.NewReader(motorfixture.UserConfig))
	if err != nil {
		t.Fatal(err)
	}
	return formats.Request{Request: source.Request{Files: opened}, Motor: paths}
}

func motorRecord(t *testing.T, request formats.Request) []byte {
	t.Helper()
	input, err := formats.Load(request)
	if err != nil {
		t.Fatal(err)
	}
	record, err := input.Record()
	if err != nil {
		t.Fatal(err)
	}
	return record.Config
}

var motorFolders = motor.Paths{ConfigDir: "conf", Checkout: "motor"}

func asPowerShellSaves(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
	return encoded
}

func TestMotorFilesAsPeopleSaveThem(t *testing.T) {
	inMotorFolder(t, strings.Clone)
	want := motorRecord(t, motorRequest(t, motorFolders))
	for name, save := range map[string]func(string) string{
		"CRLF":           strings.NewReplacer("\n", "\r\n").Replace,
		"tabs":           strings.NewReplacer("  ", "\t").Replace,
		"one line":       strings.NewReplacer("\n", "").Replace,
		"quoted numbers": strings.NewReplacer(`_num": 1`, `_num": "1"`, `_num": 2`, `_num": 2.0`).Replace,
		"stray spaces":   strings.NewReplacer(`"chat"`, `" chat "`, `"800I_A3"`, `"800I_A3 "`).Replace,
		"a mark":         func(text string) string { return "\ufeff" + text },
		"fences":         func(text string) string { return "---\n" + text + "---\n" },
		"UTF-16":         asPowerShellSaves,
	} {
		inMotorFolder(t, save)
		if got := motorRecord(t, motorRequest(t, motor.Paths{Checkout: "motor"}, "conf")); !bytes.Equal(got, want) {
			t.Errorf("%s: got %s\nwant %s", name, got, want)
		}
	}
}

func TestEveryWayToNameMotorFiles(t *testing.T) {
	inMotorFolder(t, strings.Clone)
	saveMotorFile(t, "motor/examples/models/big.json", motorfixture.UserConfig)
	saveMotorFile(t, "vars.json", motorfixture.Env)
	want := motorRecord(t, motorRequest(t, motorFolders))
	for name, request := range map[string]formats.Request{
		"-f, env.json beside it":    motorRequest(t, motor.Paths{Checkout: "motor/examples/deployer"}, "conf/user_config.json"),
		"-f twice":                  motorRequest(t, motor.Paths{}, "vars.json", "motor/examples/models/big.json"),
		"standard input":            motorRequest(t, motor.Paths{Env: "vars.json", Checkout: "motor"}, "-"),
		"both paths":                motorRequest(t, motor.Paths{UserConfig: "motor/examples/models/big.json", Env: "vars.json"}),
		"a path besides the folder": motorRequest(t, motor.Paths{ConfigDir: "conf", UserConfig: "motor/examples/models/big.json"}),
	} {
		if got := motorRecord(t, request); !bytes.Equal(got, want) {
			t.Errorf("%s: got %s\nwant %s", name, got, want)
		}
	}
	t.Chdir("motor/examples/deployer")
	if got := motorRecord(t, motorRequest(t, motor.Paths{ConfigDir: "../../../conf"})); !bytes.Equal(got, want) {
		t.Errorf("from the deployer's folder: got %s\nwant %s", got, want)
	}
}

func TestWrongWaysToNameMotorFiles(t *testing.T) {
	inMotorFolder(t, strings.Clone)
	saveMotorFile(t, "alone.json", motorfixture.UserConfig)
	saveMotorFile(t, "pod.json", `{"apiVersion": "v1", "kind": "Pod"}`)
	otherNamespace := motorRequest(t, motorFolders)
	otherNamespace.Namespace = "other"
	for want, request := range map[string]formats.Request{
		"there is no Motor checkout":            motorRequest(t, motor.Paths{ConfigDir: "conf"}),
		"conf holds neither startup/boot.sh":    motorRequest(t, motor.Paths{ConfigDir: "conf", Checkout: "conf"}),
		"env.json: no such file":                motorRequest(t, motor.Paths{}, "alone.json"),
		"came from standard input":              motorRequest(t, motor.Paths{}, "-"),
		"this is Motor's env.json":              motorRequest(t, motor.Paths{}, "conf/env.json"),
		"with no overlays":                      motorRequest(t, motor.Paths{}, "conf", "alone.json"),
		"-f cannot be used with --config-dir":   motorRequest(t, motorFolders, "alone.json"),
		"this is a Kubernetes manifest":         motorRequest(t, motor.Paths{ConfigDir: "conf", UserConfig: "pod.json", Checkout: "motor"}),
		"this is Motor's user_config.json":      motorRequest(t, motor.Paths{ConfigDir: "conf", Env: "alone.json", Checkout: "motor"}),
		`job_id: is "chat", but --namespace is`: otherNamespace,
	} {
		if _, err := formats.Load(request); exit.CodeOf(err) != exit.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a usage error with %q", err, want)
		}
	}
}

func TestMotorReleaseIsNamedWithoutACheckout(t *testing.T) {
	name, namespace, err := formats.Identify(motorRequest(t, motor.Paths{}, "-"))
	if name != "chat" || namespace != "chat" || err != nil {
		t.Errorf("got %q in %q, %v", name, namespace, err)
	}
}

func TestMotorWriteBackKeepsTheEncoding(t *testing.T) {
	inMotorFolder(t, asPowerShellSaves)
	input, err := formats.Load(motorRequest(t, motorFolders))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := input.WritePorts([]bundle.Port{{Key: "motor_deploy_config.coordinator_infer_node_port", Number: 31016}}); err != nil {
		t.Fatal(err)
	}
	want := asPowerShellSaves(strings.Replace(motorfixture.UserConfig, `"d_pod_npu_num": 2`, "\"d_pod_npu_num\": 2,\n    \"coordinator_infer_node_port\": 31016", 1))
	if got, err := os.ReadFile("conf/user_config.json"); err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
