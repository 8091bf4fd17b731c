package leanjson

import (
	"reflect"
	"strings"
	"sync"
)

var names = struct {
	sync.Mutex
	byType map[reflect.Type][]string
}{byType: map[reflect.Type][]string{}}

// fieldNames returns the JSON name of each field, or "" for an unexported one.
func fieldNames(t reflect.Type) []string {
	names.Lock()
	defer names.Unlock()
	if known, ok := names.byType[t]; ok {
		return known
	}
	list := make([]string, t.NumField())
	for i := range list {
		field := t.Field(i)
		switch tag := field.Tag.Get("json"); {
		case !field.IsExported():
		case tag != "":
			list[i] = tag
		case field.Name == strings.ToUpper(field.Name):
			list[i] = strings.ToLower(field.Name)
		default:
			list[i] = strings.ToLower(field.Name[:1]) + field.Name[1:]
		}
	}
	names.byType[t] = list
	return list
}

func isByteArray(v reflect.Value) bool {
	return v.Kind() == reflect.Array && v.Type().Elem().Kind() == reflect.Uint8
}
