// Package typed reads what learners type or paste. Its errors are sentences
// for the field that they name.
package typed

import (
	"crypto/sha256"
	"strings"
	"unicode"

	"github.com/tutti/tutti/lab/internal/fault"
)

// MaxMessage is the most bytes of UTF-8 in a message.
const MaxMessage = 1 << 20

// Digest returns what is signed for a message: the SHA-256 of its UTF-8.
func Digest(field, message string) ([32]byte, error) {
	if len(message) > MaxMessage {
		return [32]byte{}, fault.In(field, "This message has %d bytes, and the lab signs at most %d (1 MiB).", len(message), MaxMessage)
	}
	return sha256.Sum256([]byte(message)), nil
}

// digits are the lower-case hex digits of a pasted value.
type digits struct {
	text     string
	prefixed bool // by 0x
}

// readDigits drops a leading 0x, white space, and the invisible characters that
// come along with pasted text.
func readDigits(field, pasted string) (digits, error) {
	var kept []byte
	prefixed := false
	for i, r := range []rune(pasted) {
		switch lower := r | 0x20; {
		case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
		case unicode.Is(unicode.ASCII_Hex_Digit, r):
			kept = append(kept, byte(lower))
		case lower == 'x' && !prefixed && string(kept) == "0":
			kept, prefixed = nil, true
		case (r == '-' || r == '−') && len(kept) == 0:
			return digits{}, fault.In(field, "This cannot be negative.")
		default:
			return digits{}, fault.In(field, "Character %d, %q, is not one of the digits 0 to 9 and a to f.", i+1, string(r))
		}
	}
	if len(kept) == 0 {
		return digits{}, fault.In(field, "There are no digits here yet.")
	}
	return digits{string(kept), prefixed}, nil
}

func (d digits) hasLetters() bool { return strings.ContainsAny(d.text, "abcdef") }

// fill writes the number big-endian into zeroed bytes, and reports whether it fits.
func (d digits) fill(number []byte, base int) bool {
	for _, digit := range []byte(strings.TrimLeft(d.text, "0")) {
		carry := strings.IndexByte("0123456789abcdef", digit)
		for i := len(number) - 1; i >= 0; i-- {
			carry += int(number[i]) * base
			number[i], carry = byte(carry), carry>>8
		}
		if carry != 0 {
			return false
		}
	}
	return true
}
