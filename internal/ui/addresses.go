package ui

import (
	"cmp"
	"fmt"

	"github.com/mlplat/kubectl-mlplat/internal/health"
)

// addresses prints the ways into the components from outside the cluster, if there are any.
func (s Streams) addresses(components []health.ComponentStatus) {
	heading := "\nFrom outside the cluster:\n"
	for _, c := range components {
		for _, address := range c.Addresses {
			line := fmt.Sprintf("%s: %s (%s", c.Name, cmp.Or(address.Address, "no address"), address.Ref)
			if address.Via != "" {
				line += ", through " + address.Via
			}
			if address.Message != "" {
				line += "; " + address.Message
			}
			fmt.Fprintf(s.Out, "%s  %s)\n", heading, Escape(line))
			heading = ""
		}
	}
}
