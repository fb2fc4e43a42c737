package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
)

const defaultVersion = "1.34"

// Version returns the Kubernetes version that KUBERNETES_VERSION asks for, or the default.
func Version() string {
	return strings.TrimPrefix(cmp.Or(os.Getenv("KUBERNETES_VERSION"), defaultVersion), "v")
}

// Binaries returns a folder that holds etcd, kubectl and the control plane of a Kubernetes release such as 1.34 or
// 1.34.3. The first call for a release fills the user's cache, and says so on progress.
func Binaries(ctx context.Context, release string, progress io.Writer) (string, error) {
	if !regexp.MustCompile(`^1\.\d{1,3}(\.\d{1,3})?$`).MatchString(release) {
		return "", fmt.Errorf("KUBERNETES_VERSION is %q: give a release such as 1.34 or 1.34.3", release)
	}
	bin, err := cached(ctx, release, func(prefix string) error { return install(ctx, release, prefix, progress) })
	if err != nil {
		return "", fmt.Errorf("getting Kubernetes %s: %w", release, err)
	}
	return bin, nil
}

// cached returns the bin folder of an entry in the user's cache, which fill makes the first time.
func cached(ctx context.Context, name string, fill func(prefix string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "kubectl-mlplat", "sandbox", name)
	if err := os.MkdirAll(filepath.Dir(prefix), 0o755); err != nil {
		return "", err
	}
	lock, err := waitForLock(ctx, prefix+".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()

	// The marker comes last, so that an interrupted install is done again.
	bin, marker := filepath.Join(prefix, "bin"), filepath.Join(prefix, "complete")
	if _, err := os.Stat(marker); err == nil {
		return bin, nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	if err := fill(prefix); err != nil {
		return "", err
	}
	return bin, os.WriteFile(marker, nil, 0o644)
}

// install prefers conda-forge, which lacks the newest releases and some platforms.
func install(ctx context.Context, release, prefix string, progress io.Writer) error {
	if conda := findConda(); conda != "" {
		fmt.Fprintf(progress, "Installing Kubernetes %s from conda-forge into %s (once).\n", release, prefix)
		err := condaCreate(ctx, conda, prefix, "kubernetes-server="+release, "kubernetes-client="+release, "etcd")
		if err == nil || ctx.Err() != nil {
			return err
		}
		fmt.Fprintln(progress, "That did not work:", err)
	}
	fmt.Fprintf(progress, "Building Kubernetes %s from Go modules into %s. This takes about ten minutes, once.\n", release, prefix)
	return buildFromModules(ctx, release, prefix)
}

func condaCreate(ctx context.Context, conda, prefix string, packages ...string) error {
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	_, err := output(ctx, "", conda, append(args, packages...)...)
	return err
}

func findConda() string {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// buildFromModules builds in a module of its own, which keeps k8s.io/kubernetes out of the plugin's go.mod.
func buildFromModules(ctx context.Context, release, prefix string) error {
	if err := os.MkdirAll(prefix, 0o755); err != nil {
		return err
	}
	if _, err := output(ctx, prefix, "go", "mod", "init", "controlplane"); err != nil {
		return err
	}
	tag, err := requireKubernetes(ctx, release, prefix)
	if err != nil {
		return err
	}
	var ldflags string
	for _, pkg := range []string{"k8s.io/component-base/version", "k8s.io/client-go/pkg/version"} {
		ldflags += fmt.Sprintf("-X %[1]s.gitVersion=%s -X %[1]s.gitMajor=1 -X %[1]s.gitMinor=%[3]d ",
			pkg, tag, version.MustParseGeneric(tag).Minor())
	}
	const commands = "k8s.io/kubernetes/cmd/"
	if _, err := output(ctx, prefix, "go", "build", "-mod=mod", "-ldflags", ldflags+"-s", "-o", "bin/",
		commands+"kube-apiserver", commands+"kube-controller-manager", commands+"kube-scheduler", commands+"kubectl",
		"go.etcd.io/etcd/server/v3"); err != nil {
		return err
	}
	return os.Rename(filepath.Join(prefix, "bin", "server"), filepath.Join(prefix, "bin", "etcd"))
}

// requireKubernetes adds k8s.io/kubernetes to the module in dir and returns its tag. Kubernetes points its staging
// modules at folders of its own repository, so a module that depends on it must point each at the published copy.
func requireKubernetes(ctx context.Context, release, dir string) (string, error) {
	listed, err := output(ctx, dir, "go", "list", "-m", "-json", "k8s.io/kubernetes@v"+release)
	if err != nil {
		return "", err
	}
	var module struct{ Version, GoMod string }
	if err := json.Unmarshal(listed, &module); err != nil {
		return "", err
	}
	goMod, err := os.ReadFile(module.GoMod)
	if err != nil {
		return "", err
	}
	edit := []string{"mod", "edit", "-require", "k8s.io/kubernetes@" + module.Version}
	for _, match := range regexp.MustCompile(`(\S+) => \./staging/`).FindAllSubmatch(goMod, -1) {
		edit = append(edit, "-replace", fmt.Sprintf("%[1]s=%[1]s@v0%s", match[1], strings.TrimPrefix(module.Version, "v1")))
	}
	_, err = output(ctx, dir, "go", edit...)
	return module.Version, err
}

func output(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w\n%s%s", filepath.Base(program), args[0], err, stdout, &stderr)
	}
	return stdout, nil
}
