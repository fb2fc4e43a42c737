//go:build corpus

package motor_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/motor/config"
	"github.com/mlplat/kubectl-mlplat/test/motorfixture"
)

// difference is a way in which our manifests differ from those of Motor's June deployer. docs/motor.md explains each.
type difference struct {
	why string
	// cases matches "case/mode", and field matches "Kind/name path: theirs => ours".
	cases, field string
}

func explainedDifferences() []difference {
	const (
		anyCase     = ``
		sglangSet   = `sglang.*/infer_service_set`
		newSelector = `^new-sglang-selectors-nodeports`
	)
	return []difference{
		{"our labels", anyCase, `\.labels\.app\.kubernetes\.io/[a-z-]+: absent =>`},
		{"digests of the settings", anyCase, `\.annotations\.mlplat\.io/(settings|pods): absent =>`},
		{"rollouts without surge", anyCase, `^Deployment/\S+ \.spec\.(strategy\.\S+|progressDeadlineSeconds): absent =>`},
		{"a job-name, not a leftover", `/single_container`, `\.labels\.job-name: xxxx =>`},
		{"no placeholders in idle roles", `hybrid.*/infer_service_set`, `roles\[(prefill|decode)\]\.spec\.`},
		{"no placeholders in idle roles", `^(jun|new)-(doc|sglang|vllm-(default|dsv|hetero|qwen)).*/infer_service_set`, `roles\[union\]\.spec\.`},
		{"encode is not dropped", `encode.*/infer_service_set`, `roles\[encode\]\S+: absent =>`},
		{"the MF store exists", sglangSet, `^(Deployment/mindie-motor-|Service/)mf-store \S+: absent =>`},
		{"SGLang is privileged in both modes", sglangSet, `roles\[(prefill|decode)\]\S+\.containers\[vllm\]\.securityContext\.`},
		{"newer keys take effect", newSelector, `\.nodeSelector\.kubernetes\.io/hostname: absent =>`},
		{"newer keys take effect", newSelector, `\.nodePort: (31015 => 31035|31017 => 31036|31027 => 31037)$`},
		{"newer keys take effect", `hostipc`, `\.hostIPC: absent => true$|\[dshm\]\S+: \S+ => absent$`},
	}
}

// TestCorpusMatchesUpstream compares every field of every object with what Motor's June deployer made of the same files.
func TestCorpusMatchesUpstream(t *testing.T) {
	references, _ := filepath.Glob(filepath.Join(os.Getenv("MLPLAT_MOTOR_CORPUS"), "corpus", "*", "upstream", "*.json"))
	if len(references) == 0 {
		t.Fatal("MLPLAT_MOTOR_CORPUS must name the folder that holds corpus/")
	}
	explained := explainedDifferences()
	used := map[difference]bool{}
	for _, reference := range references {
		folder, mode := filepath.Dir(filepath.Dir(reference)), strings.TrimSuffix(filepath.Base(reference), ".json")
		name := filepath.Base(folder) + "/" + mode
		t.Run(name, func(t *testing.T) {
			for _, field := range differingFields(upstreamFields(t, reference), ourFields(t, folder, mode)) {
				i := slices.IndexFunc(explained, func(d difference) bool {
					return regexp.MustCompile(d.cases).MatchString(name) && regexp.MustCompile(d.field).MatchString(field)
				})
				if i < 0 {
					t.Error(field)
				} else {
					used[explained[i]] = true
				}
			}
		})
	}
	for _, d := range explained {
		if !used[d] {
			t.Errorf("no case shows the difference %q (%s)", d.why, d.field)
		}
	}
}

// fields holds the scalars of objects, keyed by "Kind/name path".
type fields map[string]string

func upstreamFields(t *testing.T, reference string) fields {
	var objects []map[string]any
	if err := json.Unmarshal([]byte(readText(t, reference)), &objects); err != nil {
		t.Fatal(err)
	}
	result := fields{}
	for _, object := range objects {
		delete(object, "status")
		result.addObject(object)
	}
	return result
}

func ourFields(t *testing.T, folder, mode string) fields {
	input := inputOf(t, motorfixture.June, "deploy_mode="+mode)
	input.UserConfig.Text, input.Env.Text = readText(t, folder, "user_config.json"), readText(t, folder, "env.json")
	input.Assignments = append(input.Assignments, motorfixture.FillPlaceholders(input.UserConfig.Text)...)
	result := fields{}
	for _, object := range render(t, input, bundle.Memory{}).Objects {
		// A dry run of theirs makes no ConfigMap.
		if object.Ref().Name != config.ConfigMapName {
			result.addObject(object.Manifest.Object)
		}
	}
	return result
}

func (f fields) addObject(object map[string]any) {
	f.add(fmt.Sprintf("%s/%s ", object["kind"], object["metadata"].(map[string]any)["name"]), object)
}

var (
	runID       = regexp.MustCompile(`[0-9]{13}[0-9a-f]{8}$`)
	placeholder = regexp.MustCompile(`^<.*>$`)
)

// add names the items of a list where they have names, since their order means nothing there.
func (f fields) add(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, field := range value {
			f.add(path+"."+key, field)
		}
	case []any:
		for i, item := range value {
			var key any = i
			if named, ok := item.(map[string]any); ok && named["name"] != nil {
				key = named["name"]
			}
			f.add(fmt.Sprintf("%s[%v]", path, key), item)
		}
	default:
		text := strings.Join(strings.Fields(fmt.Sprint(value)), " ")
		f[path] = placeholder.ReplaceAllString(runID.ReplaceAllString(text, "ID"), motorfixture.WeightPath)
	}
}

func differingFields(theirs, ours fields) []string {
	all := maps.Clone(theirs)
	maps.Copy(all, ours)
	show := func(f fields, path string) string {
		if value, set := f[path]; set {
			return value
		}
		return "absent"
	}
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if before, after := show(theirs, path), show(ours, path); before != after {
			lines = append(lines, fmt.Sprintf("%s: %s => %s", path, before, after))
		}
	}
	return lines
}
