package stats

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A mask selects fields of a protobuf message. It is indexed by field number: a nil entry drops
// the field, an empty one keeps all of it, and any other applies to the message inside.
//
// Most of a pod is managed fields, environment and probes. Cutting those out of the bytes costs far
// less than decoding them, and what is left can go to the generated decoder.
type mask []mask

// maskOf builds the mask of an API type from dotted paths of JSON names, such as spec.containers.name.
func maskOf[T any](paths ...string) mask {
	var m mask
	for _, path := range paths {
		m = m.with(reflect.TypeFor[T](), strings.Split(path, "."))
	}
	return m
}

func (m mask) with(message reflect.Type, path []string) mask {
	if len(path) == 0 {
		return mask{}
	}
	number, inner := protobufField(message, path[0])
	for len(m) <= number {
		m = append(m, nil)
	}
	m[number] = m[number].with(inner, path[1:])
	return m
}

// protobufField returns the number and type of the field that has the given JSON name.
func protobufField(message reflect.Type, name string) (int, reflect.Type) {
	for message.Kind() == reflect.Pointer || message.Kind() == reflect.Slice {
		message = message.Elem()
	}
	for field := range message.Fields() {
		jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if tag := strings.Split(field.Tag.Get("protobuf"), ","); jsonName == name && len(tag) > 1 {
			if number, err := strconv.Atoi(tag[1]); err == nil {
				return number, field.Type
			}
		}
	}
	panic(fmt.Sprintf("%s has no protobuf field %q", message, name))
}

// appendSelected appends the selected fields of message to out.
func (m mask) appendSelected(out, message []byte) ([]byte, error) {
	for len(message) > 0 {
		f, err := firstField(message)
		if err != nil {
			return nil, err
		}
		switch {
		case int(f.number) >= len(m) || m[f.number] == nil:
		case len(m[f.number]) == 0 || f.content == 0:
			out = append(out, message[:f.end]...)
		default:
			out = protowire.AppendTag(out, f.number, protowire.BytesType)
			if out, err = m[f.number].appendNested(out, message[f.content:f.end]); err != nil {
				return nil, err
			}
		}
		message = message[f.end:]
	}
	return out, nil
}

// wireField locates a field in its message.
type wireField struct {
	number protowire.Number
	// content is where the bytes of a length-delimited field start, and zero for any other field.
	content, end int
}

func firstField(message []byte) (wireField, error) {
	// Most fields are short strings and messages, whose tag and length take a byte each.
	if len(message) > 1 && message[0]|message[1] < 0x80 && protowire.Type(message[0]&7) == protowire.BytesType {
		if f := (wireField{protowire.Number(message[0] >> 3), 2, 2 + int(message[1])}); f.number > 0 && f.end <= len(message) {
			return f, nil
		}
	}
	number, wireType, tagSize := protowire.ConsumeTag(message)
	if tagSize < 0 {
		return wireField{}, protowire.ParseError(tagSize)
	}
	if wireType == protowire.BytesType {
		content, size := protowire.ConsumeBytes(message[tagSize:])
		return wireField{number, tagSize + size - len(content), tagSize + size}, protowire.ParseError(size)
	}
	size := protowire.ConsumeFieldValue(number, wireType, message[tagSize:])
	return wireField{number, 0, tagSize + size}, protowire.ParseError(size)
}

// appendNested is appendSelected with a length in front. The length is a varint padded to four bytes,
// which is enough for maxItemSize and lets it be filled in afterwards.
func (m mask) appendNested(out, message []byte) ([]byte, error) {
	const more = 0x80
	start := len(out)
	out, err := m.appendSelected(append(out, 0, 0, 0, 0), message)
	if err != nil {
		return nil, err
	}
	size := len(out) - start - 4
	*(*[4]byte)(out[start:]) = [4]byte{byte(size) | more, byte(size>>7) | more, byte(size>>14) | more, byte(size >> 21)}
	return out, nil
}

// apiObject is a pointer to a Kubernetes API type with generated protobuf code.
type apiObject[O any] interface {
	*O
	Unmarshal(data []byte) error
}

// maskedDecoder returns a function that decodes only the given paths of a message and converts the result.
// The function is not safe for concurrent use, and convert must not keep its argument.
func maskedDecoder[O, T any, P apiObject[O]](convert func(P) T, paths ...string) func([]byte) (T, error) {
	var (
		fields   = maskOf[O](paths...)
		selected []byte
		object   O
	)
	return func(message []byte) (item T, err error) {
		if selected, err = fields.appendSelected(selected[:0], message); err != nil {
			return item, err
		}
		object = *new(O)
		if err := P(&object).Unmarshal(selected); err != nil {
			return item, err
		}
		return convert(&object), nil
	}
}
