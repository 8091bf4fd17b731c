package ethereum

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tutti/tutti/internal/base/savedtext"
)

// readSaved returns a file's JSON object, or else its bytes, decoded if they are hex.
func readSaved(data []byte) (object *node, raw []byte, err error) {
	if startsAsTransaction(data) {
		return nil, data, nil
	}
	decoded, err := savedtext.Decode(data)
	if err != nil {
		return nil, nil, fmt.Errorf("the payload is no binary transaction, and %w", err)
	}
	text := string(decoded)
	trimmed := strings.TrimFunc(text, isBlank)
	switch {
	case trimmed == "":
		return nil, nil, errors.New("the payload is empty")
	case trimmed[0] == '{':
		skippedLines := strings.Count(text[:strings.IndexByte(text, '{')], "\n")
		object, err = parseJSON(strings.Repeat("\n", skippedLines) + trimmed)
	case isHexDigit(rune(trimmed[0])):
		digits, _ := cutHexPrefix(strings.Join(strings.FieldsFunc(trimmed, isBlank), ""))
		if raw, err = decodeHex(digits); err != nil {
			err = fmt.Errorf("the transaction's hex: %w", err)
		}
	case utf8.ValidString(text) && trimmed[0] >= ' ':
		err = fmt.Errorf("the payload starts with %.16q, so it is neither one JSON object nor a transaction in hex or binary", trimmed)
	default:
		raw = data
	}
	return object, raw, err
}

// startsAsTransaction looks for a type byte or an RLP list, whose first bytes may spell a blank.
// No transaction starts like a byte-order mark, since its lengths would not fit.
func startsAsTransaction(data []byte) bool {
	if len(data) == 0 || data[0] >= 0xfe || bytes.HasPrefix(data, []byte("\ufeff")) {
		return false
	}
	return data[0] > 0 && data[0] < '\t' || data[0] >= listOffset && !utf8.Valid(data)
}

// isBlank includes the byte-order mark, and the Control-Z that ends a DOS file.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\x1a' || unicode.Is(unicode.Cf, r) }

func isHexDigit(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) }

func cutHexPrefix(text string) (digits string, found bool) {
	if strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X") {
		return text[2:], true
	}
	return text, false
}

func decodeHex(digits string) ([]byte, error) {
	for i, r := range digits {
		if !isHexDigit(r) {
			return nil, fmt.Errorf("digit %d, %q, is not hex", i+1, r)
		}
	}
	if len(digits)%2 != 0 {
		return nil, fmt.Errorf("it has an odd number of hex digits (%d)", len(digits))
	}
	return hex.DecodeString(digits)
}
