package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
)

// largest bounds every size in a config, so that no product of them overflows.
const largest = 1 << 20

// config is an object of config.json. Each family of models has its own keys, so it cannot be a struct.
type config map[string]any

func parseConfig(text []byte) (config, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	// Python writes these words, which JSON lacks.
	text = regexp.MustCompile(`([:,\[]\s*)(?:-?Infinity|NaN)\b`).ReplaceAll(text, []byte("${1}null"))
	var c config
	err := json.Unmarshal(text, &c)
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); wrongType || err == nil && c == nil {
		return nil, errors.New("it holds no JSON object")
	}
	return c, err
}

// number returns the first of the keys that holds a positive number, or zero.
func (c config) number(keys ...string) float64 {
	for _, key := range keys {
		if n, ok := c[key].(float64); ok && n > 0 {
			return n
		}
	}
	return 0
}

// size is number for a dimension or a count. An absurd one reads as absent.
func (c config) size(keys ...string) int {
	if n := c.number(keys...); n <= largest {
		return int(n)
	}
	return 0
}

func (c config) text(keys ...string) string {
	for _, key := range keys {
		if text, ok := c[key].(string); ok && text != "" {
			return text
		}
	}
	return ""
}

func (c config) object(keys ...string) config {
	for _, key := range keys {
		if object, ok := c[key].(map[string]any); ok && len(object) > 0 {
			return object
		}
	}
	return nil
}

func (c config) list(keys ...string) []any {
	for _, key := range keys {
		if list, ok := c[key].([]any); ok && len(list) > 0 {
			return list
		}
	}
	return nil
}

// texts joins the lists of strings under all the keys.
func (c config) texts(keys ...string) []string {
	var texts []string
	for _, key := range keys {
		for _, item := range c.list(key) {
			if text, ok := item.(string); ok {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// at returns an item of a list that has one for each layer, or nil.
func (c config) at(index int, keys ...string) any {
	if list := c.list(keys...); index < len(list) {
		return list[index]
	}
	return nil
}

// isSet reports whether a key holds anything but null, false, zero or something empty.
func (c config) isSet(key string) bool {
	return c[key] == true || c.number(key) > 0 || c.text(key) != "" || c.list(key) != nil || c.object(key) != nil
}

// merged returns c with the overrides, which reach into the configs that it nests.
func (c config) merged(overrides config) config {
	result := config{}
	maps.Copy(result, c)
	for key, value := range overrides {
		if inner := overrides.object(key); inner != nil && c.object(key) != nil {
			value = map[string]any(c.object(key).merged(inner))
		}
		result[key] = value
	}
	return result
}
