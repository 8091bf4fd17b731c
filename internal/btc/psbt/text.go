package psbt

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/tutti/tutti/internal/base/savedtext"
)

var errNoPSBT = errors.New(`this is no PSBT: one starts with "cHNidP" in base64, "70736274ff" in hex, or "psbt" in binary`)

func decodeText(data []byte) ([]byte, error) {
	if len(data) > MaxTextSize {
		return nil, fmt.Errorf("the PSBT's text has %d bytes, and the limit is %d MiB", len(data), MaxTextSize>>20)
	}
	data, err := savedtext.Decode(data)
	text := strings.Map(func(r rune) rune {
		// Cf holds byte-order marks, soft hyphens and spaces of no width.
		if unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, string(data))
	text = strings.Trim(text, "\"'`“”‘’")
	digits := strings.TrimPrefix(strings.TrimPrefix(text, "0x"), "0X")
	switch {
	case strings.HasPrefix(text, "psbt"):
		return nil, errors.New("this binary PSBT was damaged by being saved as text; copy it in base64")
	case err != nil:
		return nil, fmt.Errorf("this is no binary PSBT, and %w", err)
	case text == "":
		return nil, errors.New("the PSBT is empty")
	case strings.HasPrefix(text, "cHNidP"):
		return decodeBase64(text)
	case strings.HasPrefix(strings.ToLower(text[:min(6, len(text))]), "chnidp"):
		return nil, errors.New("the PSBT's base64 has had its letter case changed, which destroys it")
	}
	decoded, err := hex.DecodeString(digits)
	switch {
	case err == nil:
		return decoded, nil
	case !strings.HasPrefix(digits, "70736274"):
		return nil, errNoPSBT
	case errors.Is(err, hex.ErrLength):
		return nil, errors.New("the PSBT's hex has an odd number of digits; copy all of it again")
	}
	return nil, fmt.Errorf("the PSBT's hex has a stray character after %d bytes", len(decoded))
}

func decodeBase64(text string) ([]byte, error) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.DecodeString(strings.TrimRight(text, "="))
	if at, ok := errors.AsType[base64.CorruptInputError](err); ok {
		return nil, fmt.Errorf("the PSBT's base64 is damaged or cut short at character %d; copy all of it again", int64(at)+1)
	}
	return decoded, err
}
