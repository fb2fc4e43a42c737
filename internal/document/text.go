package document

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// Text is a file's content in UTF-8, without a byte-order mark. Line ends are as they were saved.
type Text struct {
	Content string

	mark string
}

const (
	markUTF8    = "\xef\xbb\xbf"
	markUTF16LE = "\xff\xfe"
	markUTF16BE = "\xfe\xff"
)

// Text decodes the file from UTF-8 or, if it starts with that byte-order mark, from UTF-16.
func (f File) Text() (Text, error) {
	var text Text
	for _, mark := range []string{markUTF8, markUTF16LE, markUTF16BE} {
		if bytes.HasPrefix(f.Data, []byte(mark)) {
			text.mark = mark
		}
	}
	data := f.Data[len(text.mark):]
	if order, ok := text.utf16(); ok {
		var err error
		if data, err = unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Bytes(data); err != nil {
			return Text{}, ErrorAt(bundle.Origin{File: f.Name}, "%v", err)
		}
	}
	text.Content = string(data)

	// The UTF-16 decoder replaces what it cannot read, so only the way back shows damage.
	if text.mark != "" && utf8.Valid(data) {
		if saved, err := text.Bytes(); err != nil || !bytes.Equal(saved, f.Data) {
			return Text{}, ErrorAt(bundle.Origin{File: f.Name}, "the file is not valid UTF-16; save it as UTF-8")
		}
	}
	number := 0
	for line := range strings.Lines(text.Content) {
		number++
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return Text{}, ErrorAt(bundle.Origin{File: f.Name, Line: number}, "this line is not UTF-8 text; save the file as UTF-8")
		}
	}
	return text, nil
}

// Bytes encodes the text as its file was encoded.
func (t Text) Bytes() ([]byte, error) {
	content := t.Content
	if order, ok := t.utf16(); ok {
		var err error
		if content, err = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(content); err != nil {
			return nil, fmt.Errorf("encoding as UTF-16: %w", err)
		}
	}
	return []byte(t.mark + content), nil
}

func (t Text) utf16() (unicode.Endianness, bool) {
	if t.mark == markUTF16BE {
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, t.mark == markUTF16LE
}
