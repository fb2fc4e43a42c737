package plan

import (
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/mlplat/kubectl-mlplat/internal/kube"
)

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

// owns reports whether our applies own the field at a path of map keys.
func owns(live *unstructured.Unstructured, path ...string) bool {
	owned := ownedFields(live)
	for _, key := range path {
		owned, _ = owned["f:"+key].(map[string]any)
	}
	return owned != nil
}
