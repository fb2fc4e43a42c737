package stack

import (
	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// These are far above real use. Without them a few lines could ask for more objects than memory holds.
const (
	maxObjects     = 10_000
	maxCopiedBytes = 64 << 20
)

// checkCopies refuses, before anything is built, a stack whose counts alone pass the limits.
func (c *Config) checkCopies(components []Component) error {
	var workloads, bytes int
	for _, entry := range components {
		if copier, ok := entry.Spec.(component.Copier); ok {
			ownWorkloads, ownBytes := copier.Copies()
			workloads, bytes = workloads+ownWorkloads, bytes+ownBytes
		}
	}
	if err := c.checkObjectCount(workloads); err != nil {
		return err
	}
	if bytes > maxCopiedBytes {
		return document.ErrorAt(c.Origin(""), "copied into %d instances, the settings pass the limit of %d MiB; move the large ones to files",
			workloads, maxCopiedBytes>>20)
	}
	return nil
}

func (c *Config) checkObjectCount(objects int) error {
	if objects <= maxObjects {
		return nil
	}
	return document.ErrorAt(c.Origin(""), "the stack makes at least %d objects, and the limit is %d; lower its counts, or split it into several releases",
		objects, maxObjects)
}
