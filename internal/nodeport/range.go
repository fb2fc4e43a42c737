// Package nodeport works out which node ports are held, which of a release's ports collide, and which are free.
package nodeport

import (
	"fmt"
	"hash/fnv"
	"iter"
	"strconv"
	"strings"
)

// autoBand is the top of the range that "auto" starts in, away from the low numbers that people pick.
const autoBand = 768

// Range is the node ports that a cluster allows, both ends included.
type Range struct{ First, Last int32 }

// DefaultRange is the API server's default for --service-node-port-range.
func DefaultRange() Range { return Range{First: 30000, Last: 32767} }

// ParseRange reads "30000-32767".
func ParseRange(text string) (Range, error) {
	from, to, _ := strings.Cut(text, "-")
	first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 16)
	last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 16)
	if firstErr != nil || lastErr != nil || first == 0 || last < first {
		return Range{}, fmt.Errorf("%q is not a range of ports; write it like %s", text, DefaultRange())
	}
	return Range{First: int32(first), Last: int32(last)}, nil
}

func (r Range) String() string { return fmt.Sprintf("%d-%d", r.First, r.Last) }

// Contains reports whether the cluster allows the port.
func (r Range) Contains(port int32) bool { return r.First <= port && port <= r.Last }

// Size is the number of ports in the range.
func (r Range) Size() int32 { return r.Last - r.First + 1 }

// from yields every port once, from start upwards and around.
func (r Range) from(start int32) iter.Seq[int32] {
	if !r.Contains(start) {
		start = r.First
	}
	return func(yield func(int32) bool) {
		for i := range r.Size() {
			if !yield(r.First + (start-r.First+i)%r.Size()) {
				return
			}
		}
	}
}

// spread picks where the search for an "auto" port starts, so that releases deployed at once rarely race for one.
func (r Range) spread(identity string) int32 {
	hash := fnv.New32a()
	hash.Write([]byte(identity))
	return r.Last - int32(hash.Sum32()%uint32(min(autoBand, r.Size())))
}
