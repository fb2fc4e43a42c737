package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mlplat/kubectl-mlplat/internal/ui"
)

// BenchmarkRender runs the whole command. Time and memory per operation should grow in step with the components.
func BenchmarkRender(b *testing.B) {
	for _, components := range []int{1, 100, 1000} {
		var stack strings.Builder
		stack.WriteString("apiVersion: mlplat/v1\nname: bench\nnamespace: bench\ndefaults: {resources: {requests: {cpu: 100m}}}\napps:\n")
		for i := range components {
			fmt.Fprintf(&stack, "  app-%d:\n    image: web:1\n    nodePort: %d\n    env: {ID: %[1]d}\n", i, 30000+i)
			if i > 0 {
				fmt.Fprintf(&stack, "    needs: [app-%d]\n", i-1)
			}
		}
		for _, format := range []string{"yaml", "json"} {
			b.Run(fmt.Sprintf("%s/components=%d", format, components), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					root := NewRoot(ui.Streams{In: strings.NewReader(stack.String()), Out: io.Discard, Err: io.Discard})
					root.SetArgs([]string{"render", "-f", "-", "-o", format})
					if err := root.Execute(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
