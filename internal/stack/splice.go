package stack

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// Splice returns the files with each path set to its number, and every other byte as it was.
// It fails unless the edited files, read again, differ from the old ones in those values alone.
func Splice(files []document.File, assignments []string, numbers map[string]int32) ([]document.File, error) {
	before, err := Parse(files, assignments)
	if err != nil {
		return nil, err
	}
	edited, wanted := slices.Clone(files), slices.Clone(assignments)
	for _, path := range slices.Sorted(maps.Keys(numbers)) {
		number := fmt.Sprint(numbers[path])
		origin := before.Origin(path)
		// The last mention of a file is the one that counts.
		i := len(files) - 1
		for i >= 0 && files[i].Name != origin.File {
			i--
		}
		switch {
		case i < 0:
			err = errors.New("the value comes from --set, not from a file")
		case files[i].Stdin:
			err = errors.New("standard input is not a file")
		default:
			edited[i], err = document.Splice(edited[i], reflect.TypeFor[Config](), path, number)
		}
		wanted = append(wanted, path+"="+number)
		if err != nil {
			return nil, document.ErrorAt(origin, "cannot write %s back: %v; change it by hand", number, err)
		}
	}

	want, err := Parse(files, wanted)
	if err != nil {
		return nil, err
	}
	if got, err := Parse(edited, assignments); err != nil || !sameSettings(got, want) {
		first := slices.Sorted(maps.Keys(numbers))[0]
		return nil, document.ErrorAt(before.Origin(first), "cannot write %d back without changing other settings, as through an anchor; change it by hand", numbers[first])
	}
	return edited, nil
}

func sameSettings(a, b *Config) bool {
	first, errFirst := json.Marshal(a)
	second, errSecond := json.Marshal(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}
