package verifyfile

import (
	"encoding/base64"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tutti/tutti/cmd/tutti/internal/text"
)

var errEmpty = errors.New("the file is empty")

// asText tells text from a binary key or signature, which can start like UTF-16 by chance.
func asText(saved []byte) (written string, isText bool) {
	written, err := text.Decode(saved)
	written = text.Trim(written)
	ascii := 0
	for _, r := range written {
		if unicode.IsControl(r) && !text.IsBlank(r) {
			return "", false
		}
		if r < utf8.RuneSelf {
			ascii++
		}
	}
	return written, err == nil && 10*ascii >= 9*utf8.RuneCountInString(written)
}

// decode reads hex, base64 or base64url, wrapped or not. Hex that is cut short is not taken for base64.
func decode(written string) (binary []byte, ok bool) {
	binary, err := text.ParseHex(written)
	if err == nil || errors.Is(err, text.ErrOddHex) {
		return binary, err == nil
	}
	binary = fromBase64(strings.Join(strings.FieldsFunc(written, text.IsBlank), ""))
	return binary, binary != nil
}

// fromBase64 takes either alphabet, padded or not. It returns nil for anything else.
func fromBase64(written string) []byte {
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		if binary, err := encoding.DecodeString(strings.TrimRight(written, "=")); err == nil {
			return binary
		}
	}
	return nil
}
