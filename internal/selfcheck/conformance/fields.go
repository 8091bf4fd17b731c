package conformance

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
)

// hexBytes is nil if the field is null or absent, and empty for "".
type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) error {
	decoded, err := hex.AppendDecode([]byte{}, text)
	if err != nil {
		return fmt.Errorf("bad hex %.20q: %w", text, err)
	}
	*h = decoded
	return nil
}

func (h hexBytes) String() string { return hex.EncodeToString(h) }

// hexList is a list of values, which a file may give without brackets if there
// is only one.
type hexList []hexBytes

func (l *hexList) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		*l = make(hexList, 1)
		return unmarshal(data, &(*l)[0])
	}
	return unmarshal(data, (*[]hexBytes)(l))
}

func (l hexList) String() string {
	values := make([]string, len(l))
	for i, value := range l {
		values[i] = value.String()
	}
	return strings.Join(values, " ")
}

// fields reads the fields of one case and remembers the first that is
// malformed. It hands out placeholders meanwhile, so that a runner reads as
// straight-line code and its result is discarded once, at the end.
type fields struct{ fault error }

func (f *fields) fail(format string, args ...any) {
	if f.fault == nil {
		f.fault = fmt.Errorf(format, args...)
	}
}

func (f *fields) hex(name, text string) (value hexBytes) {
	if err := value.UnmarshalText([]byte(text)); err != nil {
		f.fail("%s: %w", name, err)
	}
	return value
}

func (f *fields) required(name string, value hexBytes) []byte {
	if value == nil {
		f.fail("%s is missing", name)
	}
	return value
}

// sized always returns size bytes.
func (f *fields) sized(name string, value hexBytes, size int) []byte {
	if len(f.required(name, value)) != size {
		f.fail("%s has %d bytes, not %d", name, len(value), size)
		return make([]byte, size)
	}
	return value
}

func (f *fields) index(name string, index *int) int {
	if index == nil {
		f.fail("%s is missing", name)
		return 0
	}
	return *index
}

func (f *fields) pick(name string, list []hexBytes, index int) hexBytes {
	if index < 0 || index >= len(list) {
		f.fail("index %d is outside the %d %s", index, len(list), name)
		return nil
	}
	return list[index]
}

// pickAll converts the entries of list at indices to arrays.
func pickAll[T ~[32]byte | ~[33]byte | ~[66]byte](f *fields, name string, list []hexBytes, indices []int) []T {
	values := make([]T, len(indices))
	for i, index := range indices {
		values[i] = T(f.sized("one of the "+name, f.pick(name, list, index), len(values[i])))
	}
	return values
}

// settle returns outcome, unless it rests on a malformed field.
func (f *fields) settle(outcome Case) Case {
	if f.fault != nil {
		return malformed(f.fault)
	}
	return outcome
}

func malformed(fault error) Case {
	return Case{Expected: "a well-formed case", Got: fault.Error()}
}

// runGroup runs each entry of a JSON list, so that a malformed one fails alone.
func runGroup[T any](group string, count int, entries []json.RawMessage, run func(*T) Case) []Case {
	cases := make([]Case, len(entries))
	for i, entry := range entries {
		var decoded T
		if err := unmarshal(entry, &decoded); err != nil {
			cases[i] = malformed(err)
		} else {
			cases[i] = run(&decoded)
		}
		cases[i].Group, cases[i].Index = group, i
	}
	return requireCount(cases, group, count)
}
