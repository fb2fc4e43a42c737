package checkpoint

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// GGUF is the metadata at the start of a GGUF file.
type GGUF struct {
	Architecture string `json:"architecture"`
	// Keys are the architecture's own, without its name.
	Keys       config `json:"keys"`
	Vocabulary int    `json:"vocabulary"`
}

// The types of GGUF values that are not unsigned or signed integers.
const (
	ggufFloat32 = 6
	ggufBool    = 7
	ggufString  = 8
	ggufArray   = 9
	ggufFloat64 = 12
)

// ReadGGUF reads a GGUF file up to its tokenizer, which is megabytes long and says nothing about memory.
func ReadGGUF(file io.Reader) (*GGUF, error) {
	const mostBytes = 64 << 20
	r := &ggufReader{in: bufio.NewReader(io.LimitReader(file, mostBytes))}
	if magic := r.bytes(4); r.err == nil && string(magic) != "GGUF" {
		return nil, errors.New("it is not a GGUF file")
	}
	if version := r.integer(4); r.err == nil && version != 2 && version != 3 {
		return nil, fmt.Errorf("its GGUF version is %d, not 2 or 3", version)
	}
	r.integer(8) // The number of tensors.

	g := &GGUF{Keys: config{}}
	all := config{}
	for left := r.integer(8); left > 0 && r.err == nil; left-- {
		key, kind := r.text(), r.integer(4)
		if kind != ggufArray {
			all[key] = r.value(kind)
			continue
		}
		kind, length := r.integer(4), r.integer(8)
		if key == "tokenizer.ggml.tokens" {
			g.Vocabulary = int(min(length, largest))
			if all.isSet(all.text("general.architecture") + ".block_count") {
				break
			}
		}
		all[key] = r.list(kind, length)
	}
	if r.err != nil {
		return nil, fmt.Errorf("its GGUF header is cut short or damaged: %w", r.err)
	}
	g.Architecture = all.text("general.architecture")
	for key, value := range all {
		if own, found := strings.CutPrefix(key, g.Architecture+"."); found {
			g.Keys[own] = value
		}
	}
	return g, nil
}

// ggufReader keeps its first error, after which it returns zeros.
type ggufReader struct {
	in  *bufio.Reader
	err error
}

func (r *ggufReader) bytes(count uint64) []byte {
	if r.err == nil && count > 16<<20 {
		r.err = fmt.Errorf("a value claims %d bytes", count)
	}
	if r.err != nil {
		return nil
	}
	data := make([]byte, count)
	_, r.err = io.ReadFull(r.in, data)
	return data
}

func (r *ggufReader) integer(width uint64) uint64 {
	var padded [8]byte
	copy(padded[:], r.bytes(width))
	return binary.LittleEndian.Uint64(padded[:])
}

func (r *ggufReader) text() string { return string(r.bytes(r.integer(8))) }

// value returns the types that JSON would. No size is negative or a fraction, so signs and floats are ignored.
func (r *ggufReader) value(kind uint64) any {
	widths := [...]uint64{1, 1, 2, 2, 4, 4, ggufFloat32: 4, ggufBool: 1, 10: 8, 8, ggufFloat64: 8}
	switch {
	case kind == ggufString:
		return r.text()
	case kind == ggufFloat32 || kind == ggufFloat64:
		r.bytes(widths[kind])
	case kind < uint64(len(widths)) && widths[kind] > 0:
		return float64(r.integer(widths[kind]))
	case r.err == nil:
		r.err = fmt.Errorf("a value has the type %d", kind)
	}
	return nil
}

// list keeps no more items than there can be layers.
func (r *ggufReader) list(kind, length uint64) []any {
	var items []any
	for ; length > 0 && r.err == nil; length-- {
		if item := r.value(kind); len(items) < mostLayers {
			items = append(items, item)
		}
	}
	return items
}
