package kube

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/kubernetes/scheme"
	kjson "sigs.k8s.io/json"
)

const masked = "<masked>"

// shownBody is a body as JSON, with only the text that cannot hold a secret. Values of Secrets turn up in arguments,
// variables, annotations, a container's last words and a webhook's refusal, so we list what to show and not what to hide.
func shownBody(path string, body []byte) string {
	if slices.Contains(strings.Split(path, "/"), "secrets") {
		return fmt.Sprintf("<%d bytes about Secrets>", len(body))
	}
	content, err := decodeBody(body)
	if err != nil {
		return fmt.Sprintf("<%d bytes that are no whole API object>", len(body))
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	// What came from JSON goes back without fail.
	_ = encoder.Encode(mask(content, ""))
	return text.String()
}

func decodeBody(body []byte) (content any, err error) {
	if !json.Valid(body) {
		// The typed client speaks protobuf.
		object, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil)
		if err != nil {
			return nil, err
		}
		if body, err = json.Marshal(object); err != nil {
			return nil, err
		}
	}
	return content, kjson.UnmarshalCaseSensitivePreserveInts(body, &content)
}

// mask edits JSON content, which is the value of a key, in place.
func mask(content any, key string) any {
	switch key {
	case "data", "stringData", "binaryData", "annotations", "extra", "fieldsV1":
		// Their keys are anybody's choice, so "name" means nothing in them.
		return masked
	case "labels", "matchLabels", "selector", "nodeSelector", "requests", "limits", "allocatable", "capacity", "hard", "used":
		return content
	}
	switch content := content.(type) {
	case map[string]any:
		for key, value := range content {
			content[key] = mask(value, key)
		}
	case []any:
		for i, item := range content {
			content[i] = mask(item, key)
		}
	case string:
		if content != "" && !isHarmless(key) {
			return masked
		}
	}
	return content
}

// isHarmless knows the keys whose text is a name, a time or one of the API's own words.
func isHarmless(key string) bool {
	switch key {
	case "apiVersion", "kind", "name", "namespace", "uid", "resourceVersion", "manager", "operation", "subresource",
		"type", "status", "reason", "phase", "field", "group", "resource", "verb", "key", "operator", "effect",
		"image", "protocol", "targetPort", "mountPath", "fieldPath", "maxSurge", "maxUnavailable", "holderIdentity":
		return true
	}
	return slices.ContainsFunc([]string{"Name", "Policy", "Time", "Timestamp"}, func(suffix string) bool { return strings.HasSuffix(key, suffix) })
}
