package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/test/harness"
)

func writeSettings(f *harness.Fixture, text string) string {
	f.T.Helper()
	folder := filepath.Join(f.Home, ".config", "kubectl-mlplat")
	if runtime.GOOS == "darwin" {
		folder = filepath.Join(f.Home, "Library", "Application Support", "kubectl-mlplat")
	}
	f.Check(os.MkdirAll(folder, 0o755))
	path := filepath.Join(folder, "settings.yaml")
	f.Check(os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestAFlagBeatsAVariableWhichBeatsTheSettingsFile(t *testing.T) {
	f := setup(t)
	f.Stack(oneAppStack)
	f.MustRun("render").Says("namespace: " + f.Namespace)
	writeSettings(f, "namespace: from-file\nset: [apps.web.replicas=7, apps.web.image=web:9]\n")
	f.MustRun("render").Says("namespace: from-file", "replicas: 7", "image: web:9")
	exported := f.Env("MLPLAT_NAMESPACE=from-variable")
	exported.MustRun("render").Says("namespace: from-variable")
	exported.MustRun("render", "-n", "from-flag").Says("namespace: from-flag")
}

func TestSettingsReachADeploy(t *testing.T) {
	f := setup(t)
	port := f.Port()
	f.Hold(port)
	f.Env("MLPLAT_ON_CONFLICT=auto").MustRun(otherShop(port).deploy(f)...)
	otherShop(port + 1).assertLive(f)
}

func TestSettingsInTheWorkingFolderAreNotRead(t *testing.T) {
	f := setup(t)
	f.Stack(oneAppStack)
	for _, folder := range []string{".", "kubectl-mlplat", ".config/kubectl-mlplat"} {
		f.Write(folder+"/settings.yaml", "namespace: from-checkout\n")
	}
	for _, variable := range []string{"HOME=" + f.Home, "HOME=", "HOME=.", "XDG_CONFIG_HOME=."} {
		f.Env(variable).MustRun("render").Says("namespace: " + f.Namespace)
	}
}

func TestABadSettingNamesItsPlace(t *testing.T) {
	f := setup(t)
	f.Stack(oneAppStack)
	f.Env("MLPLAT_ON_CONFLICT=maybe").Run("deploy").Exits(2).Says("MLPLAT_ON_CONFLICT", "maybe").WroteNothing()
	for text, cause := range map[string]string{"timeout: soon": "soon", "timout: 5m": "timout", "timeout: [": "line"} {
		path := writeSettings(f, text)
		f.Run("deploy").Exits(2).Says(path, cause).WroteNothing()
	}
}

func TestConsentMustBeTyped(t *testing.T) {
	t.Parallel()
	const brokers = "kafka: {events: {quorum: 1, brokers: %d, config: {default.replication.factor: 1, offsets.topic.replication.factor: 1, transaction.state.log.replication.factor: 1}}}"
	// Each case prepares a run that the flag would let through, and returns its arguments.
	for flag, prepare := range map[string]func(*harness.Fixture) []string{
		"yes": func(f *harness.Fixture) []string {
			f.MustRun("deploy")
			return []string{"delete"}
		},
		"adopt": func(f *harness.Fixture) []string {
			f.Apply("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}")
			return []string{"deploy"}
		},
		"force-conflicts": func(f *harness.Fixture) []string {
			f.MustRun("deploy")
			f.Apply("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web, image: hotfix}]}}}}")
			return []string{"deploy"}
		},
		"remove-brokers": func(f *harness.Fixture) []string {
			f.Stack(brokers, 2)
			f.MustRun("deploy")
			f.Stack(brokers, 1)
			return []string{"deploy"}
		},
	} {
		t.Run(flag, func(t *testing.T) {
			f := setup(t)
			f.Stack(oneAppStack)
			args := prepare(f)
			variable := "MLPLAT_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
			refused := []*harness.Result{f.Env(variable + "=true").Run(args...).Says(variable + " is ignored")}
			writeSettings(f, flag+": true")
			for _, result := range append(refused, f.Run(args...).Says(flag+" is ignored")) {
				if result.WroteNothing().Code == 0 {
					t.Errorf("want a refusal, but %v", result)
				}
			}
			f.MustRun(append(args, "--"+flag)...)
		})
	}
}

func TestDeletingDataMustBeTyped(t *testing.T) {
	f := setup(t)
	f.Stack("kafka: {events: {quorum: 1, brokers: 1}}")
	f.MustRun("deploy")
	writeSettings(f, "delete-data: true")
	result := f.Env("MLPLAT_DELETE_DATA=true").MustRun("delete", "--yes").Says("MLPLAT_DELETE_DATA is ignored")
	for _, write := range result.Writes() {
		if write.Resource == "persistentvolumeclaims" {
			t.Errorf("a claim was touched: %v", write)
		}
	}
}
