package leanjson

import (
	"encoding/hex"
	"reflect"
	"strconv"
)

// Marshal encodes value, whose floats must be finite. It panics on a type that
// the package does not know.
func Marshal(value any) []byte {
	// Only an addressable array can be read as bytes.
	addressable := reflect.New(reflect.TypeOf(value)).Elem()
	addressable.Set(reflect.ValueOf(value))
	return appendValue(nil, addressable)
}

func appendValue(out []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		return strconv.AppendBool(out, v.Bool())
	case reflect.Int, reflect.Int64:
		return strconv.AppendInt(out, v.Int(), 10)
	case reflect.Float64:
		return strconv.AppendFloat(out, v.Float(), 'g', -1, 64)
	case reflect.String:
		return appendQuoted(out, v.String())
	case reflect.Pointer:
		if v.IsNil() {
			return append(out, "null"...)
		}
		return appendValue(out, v.Elem())
	case reflect.Struct:
		return appendObject(out, v)
	case reflect.Slice, reflect.Array:
		if isByteArray(v) {
			return append(hex.AppendEncode(append(out, '"'), v.Bytes()), '"')
		}
		return appendList(out, v)
	}
	panic("leanjson: cannot write a " + v.Type().String())
}

func appendObject(out []byte, v reflect.Value) []byte {
	out = append(out, '{')
	separator := ""
	for i, name := range fieldNames(v.Type()) {
		if name != "" {
			out = appendQuoted(append(out, separator...), name)
			out, separator = appendValue(append(out, ':'), v.Field(i)), ","
		}
	}
	return append(out, '}')
}

func appendList(out []byte, v reflect.Value) []byte {
	out = append(out, '[')
	for i := range v.Len() {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendValue(out, v.Index(i))
	}
	return append(out, ']')
}
