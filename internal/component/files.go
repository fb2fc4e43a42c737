package component

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// File is an entry of the files key: the text itself, or a map that says where to read it.
type File struct {
	// From is a file or a folder, relative to the file that says it. It cannot leave the folder of the first stack file.
	From string `json:"from,omitempty"`
	// Contents is what was typed or read. It is stored in revisions, but is no key.
	Contents []Content `json:"-"`
}

// Content is the bytes of one file.
type Content struct {
	// Path is its place below the folder that From names. It is empty for a single file.
	Path   string `json:"path,omitempty"`
	Text   string `json:"text,omitempty"`
	Binary []byte `json:"binary,omitempty"`
}

// NewContent keeps data as text only if it passes unchanged through YAML, which is how the API server reads an apply.
func NewContent(path string, data []byte) Content {
	unsafe := func(r rune) bool {
		isControl := unicode.IsControl(r) && !strings.ContainsRune("\t\n\r", r)
		return isControl || strings.ContainsRune("\u2028\u2029\ufeff\ufffe\uffff", r)
	}
	if utf8.Valid(data) && !bytes.ContainsFunc(data, unsafe) {
		return Content{Path: path, Text: string(data)}
	}
	return Content{Path: path, Binary: data}
}

// Bytes returns the content in either form.
func (c Content) Bytes() []byte { return append([]byte(c.Text), c.Binary...) }

type storedFile struct {
	From     string    `json:"from,omitempty"`
	Contents []Content `json:"contents,omitempty"`
}

// MarshalJSON writes the contents too.
func (f File) MarshalJSON() ([]byte, error) { return json.Marshal(storedFile(f)) }

// UnmarshalJSON reads text, {from: path}, or what MarshalJSON wrote.
func (f *File) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*storedFile)(f))
	}
	var text string
	err := json.Unmarshal(data, &text)
	f.Contents = []Content{NewContent("", []byte(text))}
	return err
}

func (v *Validator) files(at string, p *PodSettings) {
	targets := slices.Sorted(maps.Keys(p.Files))
	for _, target := range targets {
		entry, file := document.Child(at+".files", target), p.Files[target]
		switch {
		case !path.IsAbs(target) || path.Clean(target) == "/":
			v.Errorf(entry, "must be the absolute path of a file or folder in the container, such as /etc/app/config.yaml")
		case strings.HasSuffix(target, "/") && len(file.Contents) == 1 && file.Contents[0].Path == "":
			v.Errorf(entry, "names a folder, but is given one file; add the file's name")
		case file.From == "" && file.Contents == nil:
			v.Errorf(entry, "needs the text itself, or {from: path}")
		}
	}
}
