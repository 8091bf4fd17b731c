package policy

import (
	"cmp"
	"crypto/sha256"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxValue bounds a value in a sentence. A longer list is told by what it gained and lost.
	maxValue = 4 << 10
	maxName  = 256
)

// Changes says in sentences what differs between two policies. It goes by the fields of
// [Rule] and their names in TOML. A sentence has at most 16 KiB, but there may be many.
func Changes(before, after Policy) []string {
	var s sentences
	s.compare("the policy", "rule", reflect.ValueOf(before), reflect.ValueOf(after))
	return s
}

type sentences []string

func (s *sentences) add(format string, values ...any) {
	text := fmt.Sprintf(format, values...)
	*s = append(*s, strings.ToUpper(text[:1])+text[1:]+".")
}

// compare tells how one setting of an owner has changed.
func (s *sentences) compare(owner, setting string, before, after reflect.Value) {
	oldNames, oldAreTables := tableNames(before)
	newNames, newAreTables := tableNames(after)
	if oldAreTables && newAreTables {
		s.compareTables(owner, setting, tables{before, oldNames}, tables{after, newNames})
		return
	}
	switch from, to := render(before), render(after); {
	case from == to:
	case max(len(from), len(to)) > maxValue && isList(before):
		s.compareLongLists(owner, setting, items(before), items(after))
	default:
		s.add("in %s, %s changed from %s to %s", owner, setting, clip(from, maxValue), clip(to, maxValue))
	}
}

// tables are the members of a list, such as rules or assets, each with a name of its own.
type tables struct {
	list   reflect.Value
	places map[string]int
}

func nameOf(table reflect.Value) string { return table.FieldByName("Name").String() }

func tableNames(list reflect.Value) (places map[string]int, ok bool) {
	if list.Kind() != reflect.Slice || list.Type().Elem().Kind() != reflect.Struct {
		return nil, false
	}
	if field, ok := list.Type().Elem().FieldByName("Name"); !ok || field.Type.Kind() != reflect.String {
		return nil, false
	}
	places = map[string]int{}
	for i := range list.Len() {
		places[nameOf(list.Index(i))] = i
	}
	return places, len(places) == list.Len()
}

func (s *sentences) compareTables(owner, kind string, before, after tables) {
	title := func(table reflect.Value) string {
		title := kind + " " + clip(strconv.Quote(nameOf(table)), maxName)
		if table.Type() != reflect.TypeFor[Rule]() {
			title += " of " + owner
		}
		return title
	}
	var newPlaces []int
	for _, table := range before.list.Seq2() {
		if place, stays := after.places[nameOf(table)]; stays {
			newPlaces = append(newPlaces, place)
		} else {
			s.add("%s was removed", title(table))
		}
	}
	isReordered := !slices.IsSorted(newPlaces)
	for place := range after.list.Len() {
		table := after.list.Index(place)
		old := reflect.Zero(table.Type())
		if oldPlace, stays := before.places[nameOf(table)]; !stays {
			s.add("%s was added in place %d", title(table), place+1)
		} else if old = before.list.Index(oldPlace); isReordered && oldPlace != place {
			s.add("%s moved from place %d to place %d", title(table), oldPlace+1, place+1)
		}
		for _, field := range settingsOf(table.Type()) {
			if field.Name != "Name" {
				s.compare(title(table), settingName(field), old.FieldByIndex(field.Index), table.FieldByIndex(field.Index))
			}
		}
	}
}

func (s *sentences) compareLongLists(owner, setting string, before, after []string) {
	lost, oldRest := subtract(before, after)
	gained, newRest := subtract(after, before)
	for _, list := range joinInParts(lost) {
		s.add("in %s, %s lost [%s]", owner, setting, list)
	}
	for _, list := range joinInParts(gained) {
		s.add("in %s, %s gained [%s]", owner, setting, list)
	}
	if !slices.Equal(oldRest, newRest) {
		s.add("in %s, the order of %s changed", owner, setting)
	}
}

// subtract counts an item as often as it occurs.
func subtract(list, other []string) (only, common []string) {
	counts := map[string]int{}
	for _, item := range other {
		counts[item]++
	}
	for _, item := range list {
		if counts[item]--; counts[item] < 0 {
			only = append(only, item)
		} else {
			common = append(common, item)
		}
	}
	return only, common
}

func joinInParts(items []string) (parts []string) {
	for _, item := range items {
		item = clip(item, maxValue)
		if last := len(parts) - 1; last >= 0 && len(parts[last])+len(item) <= maxValue {
			parts[last] += ", " + item
		} else {
			parts = append(parts, item)
		}
	}
	return parts
}

// clip keeps a hash of the whole, so that two long texts stay apart.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return fmt.Sprintf("%s... (%d bytes, SHA-256 %x)", strings.ToValidUTF8(text[:size], ""), len(text), sha256.Sum256([]byte(text)))
}

func settingsOf(table reflect.Type) (fields []reflect.StructField) {
	for field := range table.Fields() {
		if field.IsExported() && settingName(field) != "-" {
			fields = append(fields, field)
		}
	}
	return fields
}

func settingName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return cmp.Or(name, field.Name)
}

func isList(v reflect.Value) bool {
	return (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Type().Elem().Kind() != reflect.Uint8
}

func items(list reflect.Value) (texts []string) {
	for _, item := range list.Seq2() {
		texts = append(texts, render(item))
	}
	return texts
}

// render writes a value much as the configuration does, with no character that a terminal would obey.
func render(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Invalid:
		return "nothing"
	case reflect.Pointer, reflect.Interface:
		return render(v.Elem())
	case reflect.String:
		return strconv.Quote(v.String())
	}
	if text, ok := ownText(v); ok {
		if text != "" && strings.Trim(text, "0123456789") == "" {
			return text
		}
		return strconv.Quote(text)
	}
	var parts []string
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		if !isList(v) {
			return fmt.Sprintf(`"%x"`, v.Interface())
		}
		return "[" + strings.Join(items(v), ", ") + "]"
	case reflect.Struct:
		for _, field := range settingsOf(v.Type()) {
			parts = append(parts, settingName(field)+" = "+render(v.FieldByIndex(field.Index)))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			parts = append(parts, render(key)+" = "+render(value))
		}
		slices.Sort(parts)
	default:
		return fmt.Sprint(v.Interface())
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// ownText prefers a type's exact form to its String, which may be a short one.
func ownText(v reflect.Value) (text string, ok bool) {
	pointer := reflect.New(v.Type()) // has the methods of both kinds of receiver
	pointer.Elem().Set(v)
	switch value := pointer.Interface().(type) {
	case encoding.TextMarshaler:
		text, err := value.MarshalText()
		return string(text), err == nil
	case fmt.Stringer:
		return value.String(), v.Kind() != reflect.Array && v.Kind() != reflect.Slice
	}
	return "", false
}
