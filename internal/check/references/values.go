package references

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"github.com/mlplat/kubectl-mlplat/internal/check"
	"github.com/mlplat/kubectl-mlplat/internal/check/podenv"
	"github.com/mlplat/kubectl-mlplat/internal/finding"
	"github.com/mlplat/kubectl-mlplat/internal/kinds"
)

// flaw is what is wrong with a value. It never quotes any of it.
type flaw struct {
	cause, fix string
	// fatal means that no container can start with it.
	fatal bool
}

// checkValues finds variables and pull Secrets that exist, but that were mangled on their way into the cluster.
func checkValues(ctx context.Context, in *check.Inspection, r *check.Report, reader podenv.Reader) error {
	workloads := slices.DeleteFunc(in.PlannedWorkloads(), func(w *check.Workload) bool { return w.Replicas == 0 })
	flaws, err := check.Concurrently(workloads, func(w *check.Workload) ([]flaw, error) {
		return podFlaws(reader, &w.Template.Spec), ctx.Err()
	})
	for i, w := range workloads {
		for _, f := range flaws[i] {
			r.Add(finding.ErrorIf(f.fatal && w.Starts()), w.Subject(), f.cause, f.fix)
		}
	}
	return err
}

func podFlaws(reader podenv.Reader, spec *corev1.PodSpec) []flaw {
	var flaws []flaw
	for container := range check.ContainersOf(spec) {
		env := reader.Environment(container)
		for _, name := range slices.Sorted(maps.Keys(env.Values)) {
			source := env.Sources[name]
			f := valueFlaw(name, env.Values[name], source.Kind == kinds.Secret)
			if f.cause == "" {
				continue
			}
			subject := "the variable " + name
			if source.Name != "" {
				subject += fmt.Sprintf(" (key %s of %s %s)", source.Key, source.Kind, source.Name)
			}
			f.cause = subject + " " + f.cause
			flaws = append(flaws, f)
		}
	}
	for _, secret := range spec.ImagePullSecrets {
		if f := pullSecretFlaw(secret.Name, reader.Secret(secret.Name)); f.cause != "" {
			flaws = append(flaws, f)
		}
	}
	return flaws
}

// valueFlaw judges the text of credentials only, since in any other value a space or a line end may be meant.
func valueFlaw(name, value string, fromSecret bool) flaw {
	line := strings.TrimRight(value, "\r\n")
	// A PEM key or a JSON document ends in a line end, and its parser does not mind.
	isDocument := strings.Contains(line, "\n") || strings.HasPrefix(line, "{") || strings.HasPrefix(line, "[")
	// envFrom also makes variables of the files that a Secret holds.
	isCredential := fromSecret && !strings.Contains(name, ".") || namesCredential(name)
	isToken := strings.HasSuffix(name, "TOKEN") || strings.HasSuffix(name, "API_KEY")
	const rejected = ", so it will probably be rejected"
	switch {
	case strings.ContainsRune(value, 0):
		return flaw{cause: "holds a NUL byte, with which no container can start", fix: "store it as UTF-8 text, or mount it as a file", fatal: true}
	case !utf8.ValidString(value):
		return flaw{cause: "is not UTF-8 text, so the container may not start", fix: "put plain text under a Secret's stringData, not its data; or mount it as a file"}
	case !isCredential || isDocument:
		return flaw{}
	case line != value:
		return flaw{cause: "ends in a line end (newline)" + rejected, fix: "store it without one: use printf %s instead of echo, and |- instead of | in YAML"}
	case strings.HasPrefix(value, "\ufeff"):
		return flaw{cause: "starts with a byte order mark" + rejected, fix: "store it again from a file that is saved as UTF-8 without BOM"}
	case strings.TrimSpace(value) != value:
		return flaw{cause: "starts or ends with a space" + rejected, fix: "store it without the space"}
	case isQuoted(value):
		return flaw{cause: "is wrapped in quotes" + rejected, fix: "store it without them; kubectl's --from-env-file keeps quotes as part of the value"}
	case isToken && strings.HasPrefix(value, "Bearer "):
		return flaw{cause: "starts with the word Bearer, which clients add themselves", fix: "store only the token"}
	case isToken && strings.HasPrefix(value, hubTokenInBase64):
		return flaw{cause: "is a Hugging Face token that is still in base64" + rejected, fix: "store the token as it is; stringData and --from-literal take plain text"}
	case fromSecret && value == "" && strings.HasSuffix(name, "API_KEY"):
		return flaw{cause: "is empty, which servers commonly take to mean that no key is needed", fix: "store a key, or remove the variable"}
	default:
		return flaw{}
	}
}

// hubTokenInBase64 encodes "hf_".
const hubTokenInBase64 = "aGZf"

func namesCredential(name string) bool {
	last := strings.ToUpper(name[strings.LastIndexAny(name, "_-")+1:])
	return last == "PASS" || last == "PWD" || slices.ContainsFunc([]string{"TOKEN", "KEY", "SECRET", "PASSWORD", "PASSWD"},
		func(word string) bool { return strings.HasSuffix(last, word) })
}

func isQuoted(value string) bool {
	return len(value) > 2 && (value[0] == '"' || value[0] == '\'') && strings.IndexByte(value[1:], value[0]) == len(value)-2
}

// pullSecretFlaw is given no entries for a Secret that is missing or may not be read.
func pullSecretFlaw(name string, entries map[string]string) flaw {
	config := entries[corev1.DockerConfigJsonKey] + entries[corev1.DockerConfigKey]
	fix := fmt.Sprintf("make it again with 'kubectl create secret docker-registry %s ...'", name)
	switch {
	case len(entries) == 0:
		return flaw{}
	case config == "":
		return flaw{cause: fmt.Sprintf("image pull Secret %s has no key %s, so nodes will ignore it", name, corev1.DockerConfigJsonKey), fix: fix}
	case regexp.MustCompile(`"password"\s*:\s*"[^"]*[^"\\]\\[rn]"`).MatchString(config):
		return flaw{cause: fmt.Sprintf("a password in image pull Secret %s ends in a line end (newline), so it will probably be rejected", name), fix: fix}
	default:
		return flaw{}
	}
}
