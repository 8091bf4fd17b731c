package text

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ErrOddHex reports hex with half a byte too many or too few.
var ErrOddHex = errors.New("an odd number of hex digits")

// A NotHexError reports the first character that is not hex. Its message
// quotes that character, so it must not be shown for a secret.
type NotHexError struct {
	Position  int // counted in characters, from 1
	Character string
}

func (e *NotHexError) Error() string {
	return fmt.Sprintf("character %d, %s, is not a hex digit", e.Position, Quote(e.Character))
}

// ParseHex decodes hex in either case, with an optional 0x in front and with
// blanks anywhere. Its error is a *NotHexError or wraps [ErrOddHex].
func ParseHex(s string) ([]byte, error) {
	if decoded, err := hex.DecodeString(s); err == nil {
		return decoded, nil
	}
	digits := make([]byte, 0, len(s))
	prefixed := false
	for position := 1; len(s) > 0; position++ {
		r, size := firstRune(s)
		switch {
		case unicode.Is(unicode.ASCII_Hex_Digit, r):
			digits = append(digits, s[0])
		case (r == 'x' || r == 'X') && !prefixed && string(digits) == "0":
			digits, prefixed = digits[:0], true
		case !IsBlank(r):
			return nil, &NotHexError{Position: position, Character: s[:size]}
		}
		s = s[size:]
	}
	if len(digits)%2 != 0 {
		return nil, fmt.Errorf("%w (%d)", ErrOddHex, len(digits))
	}
	return hex.AppendDecode([]byte{}, digits)
}

// Trim removes the blanks around s.
func Trim(s string) string {
	for {
		trimmed := strings.TrimFunc(s, IsBlank)
		trimmed = strings.TrimPrefix(trimmed, legacyNoBreakSpace)
		if r, size := utf8.DecodeLastRuneInString(trimmed); r == utf8.RuneError && size == 1 {
			trimmed = strings.TrimSuffix(trimmed, legacyNoBreakSpace)
		}
		if len(trimmed) == len(s) {
			return s
		}
		s = trimmed
	}
}

// legacyNoBreakSpace is U+00A0 in the ISO 8859 and Windows code pages.
const legacyNoBreakSpace = "\xa0"

func firstRune(s string) (r rune, size int) {
	if strings.HasPrefix(s, legacyNoBreakSpace) {
		return '\u00a0', 1
	}
	return utf8.DecodeRuneInString(s)
}

// IsBlank reports whether r is white space, or one of the invisible characters
// that come along with pasted text, such as a byte-order mark.
func IsBlank(r rune) bool {
	// Control-Z ends a file from DOS tools.
	return unicode.IsSpace(r) || r == '\x1a' || (r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r))
}
