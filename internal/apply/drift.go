package apply

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

// drift lists the paths at which live lacks the manifest's value. What the server or others added is no drift.
func drift(manifest, live *unstructured.Unstructured) []string {
	var paths []string
	compare(manifest.Object, live.Object, nil, &paths)
	slices.Sort(paths)
	// Servers whose feature gate is off drop this field without a word.
	return slices.DeleteFunc(paths, func(path string) bool { return path == "spec.updateStrategy.rollingUpdate.maxUnavailable" })
}

// contentDrift leaves out labels and annotations.
func contentDrift(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return strings.HasPrefix(path, "metadata.") })
}

func compare(want, have any, path []string, paths *[]string) {
	switch want := want.(type) {
	case map[string]any:
		have, _ := have.(map[string]any)
		for key, value := range want {
			compare(value, have[key], append(path, ".", key), paths)
		}
	case []any:
		have, _ := have.([]any)
		compareLists(want, have, path, paths)
	default:
		if !sameScalar(want, have, path) {
			*paths = append(*paths, strings.Join(path[1:], ""))
		}
	}
}

// compareLists pairs items by name where each has its own, since others may add to such lists, and else by position.
func compareLists(want, have []any, path []string, paths *[]string) {
	wantByName, haveByName := byName(want), byName(have)
	switch {
	case len(want) > 0 && len(wantByName) == len(want):
		for name, item := range wantByName {
			if itemPath := append(path, "[", name, "]"); haveByName[name] == nil {
				*paths = append(*paths, strings.Join(itemPath[1:], ""))
			} else {
				compare(item, haveByName[name], itemPath, paths)
			}
		}
	case len(want) != len(have):
		*paths = append(*paths, strings.Join(path[1:], ""))
	default:
		for i := range want {
			compare(want[i], have[i], append(path, fmt.Sprintf("[%d]", i)), paths)
		}
	}
}

func byName(items []any) map[string]any {
	named := map[string]any{}
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok {
			if name, ok := fields["name"].(string); ok {
				named[name] = item
			}
		}
	}
	return named
}

func sameScalar(want, have any, path []string) bool {
	switch {
	case want == have:
		return true
	case have == nil:
		// The server stores no zero values, except for the one number where zero is not the default.
		return want == "" || want == false || want == int64(0) && path[len(path)-1] != "replicas"
	case slices.Contains(path, "resources") || slices.Contains(path, "sizeLimit"):
		wanted, wantErr := resource.ParseQuantity(fmt.Sprint(want))
		had, haveErr := resource.ParseQuantity(fmt.Sprint(have))
		return wantErr == nil && haveErr == nil && wanted.Cmp(had) == 0
	default:
		return fmt.Sprint(want) == fmt.Sprint(have)
	}
}

// ownedFields returns the tree of fields that our applies own, in the server's FieldsV1 notation.
func ownedFields(live *unstructured.Unstructured) map[string]any {
	entries, _, _ := unstructured.NestedFieldNoCopy(live.Object, "metadata", "managedFields")
	list, _ := entries.([]any)
	for _, entry := range list {
		entry, _ := entry.(map[string]any)
		if entry["manager"] == kube.FieldManager && entry["operation"] == string(metav1.ManagedFieldsOperationApply) {
			fields, _ := entry["fieldsV1"].(map[string]any)
			return fields
		}
	}
	return nil
}

// ownsAll reports whether we still own every field of the manifest. Someone who adds to an atomic
// value, such as a node selector, takes all of it from us while each of our entries still matches.
func ownsAll(manifest, live *unstructured.Unstructured) bool {
	owned := ownedFields(live)
	for key, value := range manifest.Object {
		if key != "apiVersion" && key != "kind" && key != "metadata" && !ownsField(owned, "f:"+key, value) {
			return false
		}
	}
	return owned != nil
}

func ownsField(parent map[string]any, key string, value any) bool {
	owned, found := parent[key].(map[string]any)
	if !found || len(owned) == 0 {
		return found
	}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			if !ownsField(owned, "f:"+name, field) {
				return false
			}
		}
	case []any:
		for _, item := range value {
			if fields, keyed := item.(map[string]any); keyed && !ownsItem(owned, fields) {
				return false
			}
		}
	}
	return true
}

func ownsItem(list, item map[string]any) bool {
	// Most lists are keyed by name, which spares the search.
	if name, ok := item["name"].(string); ok && ownsField(list, `k:{"name":"`+name+`"}`, item) {
		return true
	}
	for key := range list {
		var identity map[string]json.RawMessage
		if text, keyed := strings.CutPrefix(key, "k:"); !keyed || json.Unmarshal([]byte(text), &identity) != nil {
			continue
		}
		if hasIdentity(item, identity) && ownsField(list, key, item) {
			return true
		}
	}
	return false
}

// hasIdentity ignores key fields that the item leaves to a default, as ports do their protocol.
func hasIdentity(item map[string]any, identity map[string]json.RawMessage) bool {
	for field, want := range identity {
		if value, given := item[field]; given && fmt.Sprint(value) != strings.Trim(string(want), `"`) {
			return false
		}
	}
	return true
}
