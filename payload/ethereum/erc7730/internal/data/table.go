package data

import (
	"fmt"
	"strings"

	"github.com/tutti/tutti/internal/eth/abi"
)

// A Table gives a descriptor's text for a value. Keys are written as text, and match by the value's type:
// "255" and "0xFF" are one number, while "0x00" and "0x0000" are different bytes.
type Table map[tableKey]string

type tableKey struct {
	reading reading
	text    string
}

type reading int

const (
	asText reading = iota
	asBool
	asNumber
	asBytes
	// asShortBytes lets a decimal key match a slice.
	asShortBytes
)

// Add refuses a second spelling of a key with another result.
func (t Table) Add(key, result string) error {
	keys, lower := []tableKey{{asText, key}}, strings.ToLower(key)
	number := parseNumber(key)
	if number != nil {
		keys = append(keys, tableKey{asNumber, number.String()})
	}
	switch {
	case strings.HasPrefix(lower, "0x"):
		keys = append(keys, tableKey{asBytes, lower})
	case number != nil:
		keys = append(keys, tableKey{asShortBytes, number.String()})
	case lower == "true" || lower == "false":
		keys = append(keys, tableKey{asBool, lower})
	}
	for _, k := range keys {
		if earlier, taken := t[k]; taken && earlier != result {
			return fmt.Errorf("the key %.70q is there twice, in two spellings", key)
		}
		t[k] = result
	}
	return nil
}

// Find returns the text for a value.
func (t Table) Find(v Value) (result string, found bool) {
	byText, byNumber := asText, asNumber
	switch {
	case len(t) == 0 || !v.IsKnown():
		return "", false
	case v.is(abi.Bytes), v.is(abi.FixedBytes):
		byText, byNumber = asBytes, asShortBytes
	case v.is(abi.Bool):
		byText = asBool
	}
	if result, found = t[tableKey{byText, v.Text()}]; found {
		return result, true
	}
	if n, err := v.Number(); err == nil {
		result, found = t[tableKey{byNumber, n.String()}]
	}
	return result, found
}
