package solana

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/btcsuite/btcd/address/v2/base58"

	"github.com/tutti/tutti/internal/base/savedtext"
	"github.com/tutti/tutti/payload/solana/internal/wire"
)

// MaxSize bounds a request's data, with room for the longest off-chain message in hex.
const MaxSize = 256 << 10

// maxBase58 has room for any transaction. Decoding takes time that grows with the square of the length.
const maxBase58 = 16 << 10

// smallCounts are bytes that a message has in its counts and indexes, and that hex, base58 and base64 have in no encoding.
const smallCounts = "\x01\x02\x03\x04\x05\x06\x07\x08"

var hexText = regexp.MustCompile(`^(0[xX])?[0-9a-fA-F]+$`)

// textForms begins with the narrowest alphabet, whose failure is reported first.
var textForms = []struct {
	name     string
	alphabet *regexp.Regexp
	decode   func(string) ([]byte, error)
}{
	{"hex", hexText, func(text string) ([]byte, error) {
		return hex.DecodeString(strings.TrimPrefix(strings.ToLower(text), "0x"))
	}},
	{"base58", regexp.MustCompile(`^[1-9A-HJ-NP-Za-km-z]+$`), func(text string) ([]byte, error) {
		if len(text) > maxBase58 {
			return nil, fmt.Errorf("it has %d characters, and the limit is %d; use base64", len(text), maxBase58)
		}
		return base58.Decode(text), nil
	}},
	{"base64", regexp.MustCompile(`^[0-9A-Za-z+/_-]+={0,2}$`), func(text string) ([]byte, error) {
		return base64.RawStdEncoding.Strict().DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(text))
	}},
}

// readSaved tries every form that the input could be in. Exactly one must parse.
func readSaved(saved []byte) (*wire.Signable, error) {
	if len(saved) > MaxSize {
		return nil, fmt.Errorf("the Solana input has %d bytes, and the limit is %d", len(saved), MaxSize)
	}
	var readings []*wire.Signable
	var failures []error
	try := func(form string, data []byte, err error) {
		var tx *wire.Signable
		if err == nil {
			tx, err = wire.Parse(data)
		}
		if err == nil {
			readings = append(readings, tx)
		} else {
			failures = append(failures, fmt.Errorf("the Solana input, read as %s: %w", form, err))
		}
	}
	text, err := readText(saved)
	for _, form := range textForms {
		if form.alphabet.MatchString(text) {
			data, err := form.decode(text)
			try(form.name, data, err)
		}
	}
	if len(failures) == 2 && !hexText.MatchString(text) {
		// Short base64 may fit base58's alphabet by chance, so either could be the cause.
		failures[0] = fmt.Errorf("%w; or %w", failures[0], failures[1])
	}
	switch {
	case err == nil && text == "":
		return nil, errors.New("the Solana input is empty, and must be one message or transaction")
	case err == nil && !strings.ContainsFunc(text, func(r rune) bool { return r == unicode.ReplacementChar || unicode.IsControl(r) }):
		failures = append(failures, errors.New("the Solana input must be one message or transaction in base64, base58, hex or binary, and nothing else"))
	case err != nil && !bytes.ContainsAny(saved, smallCounts) && !bytes.Contains(saved, []byte(wire.SigningDomain)):
		failures = append(failures, fmt.Errorf("the Solana input is no binary message, and %w", err))
	}
	try("binary", bytes.Clone(saved), nil)
	switch {
	case len(readings) > 1 || errors.Is(errors.Join(failures...), wire.ErrAmbiguous):
		return nil, wire.ErrAmbiguous
	case len(readings) == 0:
		return nil, failures[0]
	}
	return readings[0], nil
}

// readText undoes what editors and the clipboard add.
func readText(saved []byte) (string, error) {
	decoded, err := savedtext.Decode(saved)
	if err != nil {
		return "", err
	}
	text := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, string(decoded))
	for _, quote := range []string{`"`, "'"} {
		if len(text) > 2 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			text = text[1 : len(text)-1]
		}
	}
	return text, nil
}
