package release

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
)

// maxDecodedSize keeps a damaged or hostile record from filling the memory.
const maxDecodedSize = 256 << 20

// payload has the JSON form of a Revision, with plain maps for the manifests.
// An Unstructured would go through each manifest's text several times, and every run reads a revision.
type payload struct {
	Revision
	Bundle *payloadBundle `json:"bundle"`
}

type payloadBundle struct {
	bundle.Bundle
	Objects []payloadObject `json:"objects,omitempty"`
}

type payloadObject struct {
	Manifest map[string]any `json:"manifest"`
	bundle.Object
}

func compress(revision *Revision) ([]byte, error) {
	stored := payload{Revision: *revision, Bundle: &payloadBundle{Bundle: *revision.Bundle}}
	for _, object := range revision.Bundle.Objects {
		stored.Bundle.Objects = append(stored.Bundle.Objects, payloadObject{Manifest: object.Manifest.Object, Object: object})
	}
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	err := errors.Join(json.NewEncoder(writer).Encode(stored), writer.Close())
	return compressed.Bytes(), err
}

func decompress(data []byte) (*Revision, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxDecodedSize))
	if err != nil {
		return nil, err
	}
	var stored payload
	// This decoder keeps whole numbers as int64, as an Unstructured has them.
	if err := utiljson.Unmarshal(text, &stored); err != nil {
		return nil, err
	}
	if stored.Bundle == nil {
		return nil, errors.New("the revision has no bundle")
	}
	revision := stored.Revision
	revision.Bundle = &stored.Bundle.Bundle
	for _, object := range stored.Bundle.Objects {
		object.Object.Manifest = &unstructured.Unstructured{Object: object.Manifest}
		if object.Object.Manifest.GetKind() == "" {
			return nil, errors.New("an object has no manifest")
		}
		revision.Bundle.Objects = append(revision.Bundle.Objects, object.Object)
	}
	return &revision, nil
}
