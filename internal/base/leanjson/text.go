package leanjson

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The letters that may follow a backslash, besides u, and what each stands for.
const (
	escapes   = `"\/bfnrt`
	unescaped = "\"\\/\b\f\n\r\t"
)

// unquote decodes a well-formed string. Invalid UTF-8 and lone surrogates
// become U+FFFD.
func unquote(quoted []byte) []byte {
	rest := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(rest, '\\') < 0 && utf8.Valid(rest) {
		return rest
	}
	text := make([]byte, 0, len(rest))
	for len(rest) > 0 {
		r, size := utf8.DecodeRune(rest)
		if unit, ok := codeUnit(rest); ok {
			r, size = unit, len(`\u0000`)
			low, _ := codeUnit(rest[size:])
			if pair := utf16.DecodeRune(unit, low); pair != utf8.RuneError {
				r, size = pair, 2*size
			}
		} else if r == '\\' {
			r, size = rune(unescaped[strings.IndexByte(escapes, rest[1])]), 2
		}
		text, rest = utf8.AppendRune(text, r), rest[size:]
	}
	return text
}

func codeUnit(text []byte) (unit rune, ok bool) {
	if !bytes.HasPrefix(text, []byte(`\u`)) {
		return 0, false
	}
	value, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(value), err == nil
}

func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r < ' ':
			out = hex.AppendEncode(append(out, `\u00`...), []byte{byte(r)})
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}
