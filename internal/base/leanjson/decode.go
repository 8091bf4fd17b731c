package leanjson

import (
	"encoding"
	"encoding/hex"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A MemberError says which member of an object does not fit its field.
type MemberError struct {
	Name string
	Err  error
}

func (e *MemberError) Error() string { return e.Name + ": " + e.Err.Error() }

func (e *MemberError) Unwrap() error { return e.Err }

// Unmarshal decodes data into what target points to. Members match fields in
// any case, and unknown ones are ignored. It honours UnmarshalJSON and
// UnmarshalText methods.
func Unmarshal(data []byte, target any) error {
	value, err := Parse(data)
	if err != nil {
		return err
	}
	return decode(value, reflect.ValueOf(target).Elem())
}

func decode(value RawMessage, into reflect.Value) error {
	target, kind := into.Addr().Interface(), into.Kind()
	if custom, ok := target.(interface{ UnmarshalJSON([]byte) error }); ok {
		return custom.UnmarshalJSON(value)
	}
	if value[0] == 'n' {
		if kind == reflect.Pointer || kind == reflect.Slice {
			into.SetZero()
		}
		return nil
	}
	if custom, ok := target.(encoding.TextUnmarshaler); ok {
		if value[0] != '"' {
			return mismatch(value, "a string")
		}
		return custom.UnmarshalText(unquote(value))
	}
	switch kind {
	case reflect.Pointer:
		if into.IsNil() {
			into.Set(reflect.New(into.Type().Elem()))
		}
		return decode(value, into.Elem())
	case reflect.Struct:
		return decodeObject(value, into)
	case reflect.Slice, reflect.Array:
		if isByteArray(into) {
			return decodeHex(value, into.Bytes())
		}
		return decodeList(value, into)
	}
	return decodeScalar(value, into)
}

func decodeScalar(value RawMessage, into reflect.Value) error {
	switch into.Kind() {
	case reflect.String:
		if value[0] != '"' {
			return mismatch(value, "a string")
		}
		into.SetString(string(unquote(value)))
	case reflect.Bool:
		if value[0] != 't' && value[0] != 'f' {
			return mismatch(value, "true or false")
		}
		into.SetBool(value[0] == 't')
	case reflect.Int:
		number, err := strconv.Atoi(string(value))
		if err != nil {
			return mismatch(value, "a whole number")
		}
		into.SetInt(int64(number))
	default:
		panic("leanjson: cannot read a " + into.Type().String())
	}
	return nil
}

func decodeObject(value RawMessage, into reflect.Value) error {
	if value[0] != '{' {
		return mismatch(value, "an object")
	}
	fields := fieldNames(into.Type())
	for name, member := range value.Members() {
		for i, field := range fields {
			if field == "" || !strings.EqualFold(field, name) {
				continue
			}
			if err := decode(member, into.Field(i)); err != nil {
				return &MemberError{field, err}
			}
		}
	}
	return nil
}

func decodeList(value RawMessage, into reflect.Value) error {
	if value[0] != '[' {
		return mismatch(value, "a list")
	}
	elements := value.elements()
	if into.Kind() == reflect.Slice {
		into.Set(reflect.MakeSlice(into.Type(), len(elements), len(elements)))
	} else if len(elements) != into.Len() {
		return mismatch(value, "a list of "+strconv.Itoa(into.Len()))
	}
	for i, element := range elements {
		if err := decode(element, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeHex(value RawMessage, into []byte) error {
	if value[0] == '"' && len(value) == len(`""`)+2*len(into) {
		if _, err := hex.Decode(into, value[1:len(value)-1]); err == nil {
			return nil
		}
	}
	return mismatch(value, strconv.Itoa(len(into))+" bytes in hex")
}

func mismatch(value RawMessage, wanted string) error {
	return fmt.Errorf("wanted %s, found %.20s", wanted, []byte(value))
}
