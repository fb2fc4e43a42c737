package document

import (
	"reflect"
	"slices"
	"strings"
)

// Each visits every *T in what Decode filled, with its path, in the order of fields and then of keys.
func Each[T any](root any, visit func(path string, value *T)) {
	eachBelow(reflect.ValueOf(root), "", visit)
}

func eachBelow[T any](value reflect.Value, path string, visit func(string, *T)) {
	switch value.Kind() {
	case reflect.Pointer:
		if found, ok := reflect.TypeAssert[*T](value); ok && found != nil {
			visit(path, found)
		} else if !value.IsNil() {
			eachBelow(value.Elem(), path, visit)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			// Most settings are left out, and looking up a field costs more than the rest of the walk.
			member := value.Field(i)
			if member.IsZero() {
				continue
			}
			field := value.Type().Field(i)
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous && field.IsExported() {
				eachBelow(member, path, visit)
			} else if key != "" && key != "-" {
				eachBelow(member, Child(path, key), visit)
			}
		}
	case reflect.Map:
		keys := value.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			eachBelow(value.MapIndex(key), Child(path, key.String()), visit)
		}
	}
}
