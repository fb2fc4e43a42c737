package fit

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
)

const (
	mib = 1 << 20
	gib = 1 << 30
)

// Size words a number of bytes.
func Size(bytes float64) string {
	if bytes < gib {
		return fmt.Sprintf("%.0f MiB", math.Ceil(bytes/mib))
	}
	return fmt.Sprintf("%.1f GiB", bytes/gib)
}

// Number writes 131072 as 131,072.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// ParseMemory reads a card's memory, such as 80Gi or 23034Mi. Cards that are sold as 80GB have 80 GiB, so G is Gi too.
func ParseMemory(text string) (int64, error) {
	if match := regexp.MustCompile(`(?i)^(\d+(?:\.\d+)?) ?(?:([MG])i?B?)?$`).FindStringSubmatch(text); match != nil {
		bytes, _ := strconv.ParseFloat(match[1], 64)
		bytes *= map[string]float64{"": 1, "m": mib, "M": mib, "g": gib, "G": gib}[match[2]]
		if bytes >= 256*mib && bytes <= 4096*gib {
			return int64(bytes), nil
		}
	}
	return 0, fmt.Errorf("%q is not the memory of one accelerator; write it as 80Gi or 23034Mi", text)
}

// roundUp returns the next multiple of step.
func roundUp(n, step float64) float64 { return math.Ceil(n/step) * step }

// whole converts a count that may be negative or absurdly large.
func whole(n float64) int { return int(max(min(n, math.MaxInt32), 0)) }
