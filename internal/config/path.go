package config

import (
	"fmt"
	"strings"
)

// A path is a key as users write it in --set and read it in messages: apps.web.args[0].

func childOf(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

func itemOf(path string, index int) string {
	return fmt.Sprintf("%s[%d]", path, index)
}

func parentOf(path string) string {
	return path[:max(0, strings.LastIndexAny(path, ".["))]
}

func dropKey(path string) string {
	_, rest, _ := strings.Cut(path, ".")
	return rest
}
