package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	release = "bench"
	// The image of the first app, before and after the one change.
	firstImage   = "registry.example/app:1"
	changedImage = "registry.example/app:2"
)

// appsStack has a Deployment and a Service for each app.
func appsStack(apps int, imageOfFirst string) string {
	var stack strings.Builder
	fmt.Fprintf(&stack, "apiVersion: mlplat/v1\nname: %s\napps:\n", release)
	for i := range apps {
		image := firstImage
		if i == 0 {
			image = imageOfFirst
		}
		fmt.Fprintf(&stack, `  app-%d:
    image: %s
    env: {LOG_LEVEL: info, SHARD: "%[1]d"}
    resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
`, i, image)
	}
	return stack.String()
}

func (b *bench) path(parts ...string) string {
	return filepath.Join(append([]string{b.dir}, parts...)...)
}

func (b *bench) write(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(b.path(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(b.path(name), []byte(content), 0o644)
}
