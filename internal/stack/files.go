package stack

import (
	"bytes"
	"compress/flate"

	"github.com/mlplat/kubectl-mlplat/internal/component"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// maxCompressedFiles leaves room in a revision, which has 1 MiB and holds each file twice: as a setting and in its ConfigMap.
const maxCompressedFiles = 400 << 10

// readFiles fills in the files that say from. It runs before defaults are inherited, while each is where it was typed.
func (c *Config) readFiles(includer *document.Includer, v *component.Validator) {
	document.Each(c, func(path string, file *component.File) {
		if file.From == "" {
			return
		}
		read, err := includer.Read(c.places[path+".from"], file.From, nil)
		if err != nil {
			v.Errorf(path+".from", "%v", err)
		}
		for _, included := range read {
			file.Contents = append(file.Contents, component.NewContent(included.Path, included.Data))
		}
	})
}

// checkFileSizes refuses the file with which a resolved Config would no longer fit in a revision.
func (c *Config) checkFileSizes(v *component.Validator) {
	plain, compressed := 0, 0
	fits := func() bool { return plain <= document.MaxExpandedSize && compressed <= maxCompressedFiles }
	document.Each(c, func(path string, file *component.File) {
		if !fits() {
			return
		}
		var data []byte
		for _, content := range file.Contents {
			data = append(data, content.Bytes()...)
		}
		plain, compressed = plain+len(data), compressed+compressedSize(data)
		if !fits() {
			v.Errorf(path, "with this, the files of all components pass the limit of %d KiB compressed, or %d MiB plain, which a revision can store; "+
				"put the large ones in an image or on a claim", maxCompressedFiles>>10, document.MaxExpandedSize>>20)
		}
	})
}

func compressedSize(data []byte) int {
	var out bytes.Buffer
	// Neither a valid level nor a buffer can fail.
	writer, _ := flate.NewWriter(&out, flate.DefaultCompression)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return out.Len()
}
