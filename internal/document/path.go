package document

import (
	"fmt"
	"strings"
)

// A path is a key as users write it in --set and read it in messages: apps.web.args[0].

// Child is the path of a key below path.
func Child(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// Item is the path of a list's item.
func Item(path string, index int) string {
	return fmt.Sprintf("%s[%d]", path, index)
}

// Parent is the path without its last key or index.
func Parent(path string) string {
	return path[:max(0, strings.LastIndexAny(path, ".["))]
}
