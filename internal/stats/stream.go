package stats

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// protobufMagic starts every protobuf response. A runtime.Unknown follows, with the list in its Raw field.
	protobufMagic = "k8s\x00"

	unknownRawField   = 2
	listMetadataField = 1
	listItemsField    = 2

	// maxItemSize is far above what etcd stores. It keeps a corrupt length from exhausting memory.
	maxItemSize    = 32 << 20
	readBufferSize = 256 << 10
)

var errNotAList = errors.New("the response is not a Kubernetes list")

// listHandler receives the parts of a list as they are read. An error from it ends the read.
type listHandler struct {
	metadata func(metav1.ListMeta) error
	// protobufItem must not keep its argument.
	protobufItem func([]byte) error
	jsonItem     func(*json.Decoder) error
}

// readList reads a list in whichever encoding the server chose. A body that ends early is an error.
func readList(body io.Reader, handler listHandler) error {
	reader := bufio.NewReaderSize(body, readBufferSize)
	start, err := reader.Peek(len(protobufMagic))
	switch {
	case err != nil:
	case bytes.Equal(start, []byte(protobufMagic)):
		_, _ = reader.Discard(len(protobufMagic)) // cannot fail after Peek
		err = (&protobufStream{reader: reader}).readEnvelope(handler)
	default:
		err = readJSONList(json.NewDecoder(reader), handler)
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// protobufStream reads the fields of messages that are too large to hold.
type protobufStream struct {
	reader *bufio.Reader
	offset uint64
	value  []byte
}

func (s *protobufStream) readEnvelope(handler listHandler) error {
	for {
		number, size, err := s.nextField()
		if err != nil {
			return err
		}
		if number == unknownRawField {
			return s.readItems(s.offset+size, handler)
		}
		if err := s.readValue(size); err != nil {
			return err
		}
	}
}

func (s *protobufStream) readItems(end uint64, handler listHandler) error {
	for s.offset < end {
		number, size, err := s.nextField()
		if err != nil {
			return err
		}
		if s.offset+size > end {
			return errNotAList
		}
		if err := s.readValue(size); err != nil {
			return err
		}
		switch number {
		case listItemsField:
			err = handler.protobufItem(s.value)
		case listMetadataField:
			var metadata metav1.ListMeta
			if err = metadata.Unmarshal(s.value); err == nil {
				err = handler.metadata(metadata)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// nextField reads a field's tag and length. Envelopes and lists have only length-delimited fields.
func (s *protobufStream) nextField() (protowire.Number, uint64, error) {
	tag, err := binary.ReadUvarint(s)
	if err != nil {
		return 0, 0, err
	}
	size, err := binary.ReadUvarint(s)
	if err != nil {
		return 0, 0, err
	}
	number, wireType := protowire.DecodeTag(tag)
	if wireType != protowire.BytesType || size > math.MaxInt64 {
		return 0, 0, errNotAList
	}
	return number, size, nil
}

func (s *protobufStream) readValue(size uint64) error {
	if size > maxItemSize {
		return fmt.Errorf("%w: it has an item of %d bytes", errNotAList, size)
	}
	s.value = slices.Grow(s.value[:0], int(size))[:size]
	s.offset += size
	_, err := io.ReadFull(s.reader, s.value)
	return err
}

// ReadByte implements io.ByteReader.
func (s *protobufStream) ReadByte() (byte, error) {
	s.offset++
	return s.reader.ReadByte()
}

func readJSONList(decoder *json.Decoder, handler listHandler) error {
	if token, err := decoder.Token(); err != nil || token != json.Delim('{') {
		return errNotAList
	}
	hasItems := false
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		switch key {
		case "items":
			hasItems = true
			err = readJSONItems(decoder, handler)
		case "metadata":
			var metadata metav1.ListMeta
			if err = decoder.Decode(&metadata); err == nil {
				err = handler.metadata(metadata)
			}
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return err
	}
	if !hasItems {
		return errNotAList
	}
	return nil
}

func readJSONItems(decoder *json.Decoder, handler listHandler) error {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return err
	}
	if token != json.Delim('[') {
		return errNotAList
	}
	for decoder.More() {
		if err := handler.jsonItem(decoder); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}
