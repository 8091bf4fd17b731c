package foreign

import (
	"bytes"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/ed25519"
	"github.com/tutti/tutti/curve/ed448"
)

// secretSize is the size of a curve's scalars, and of its seeds if it has any.
func secretSize(c curve.Name) int {
	if c == curve.Ed448 {
		return ed448.Group{}.ScalarSize()
	}
	return 32
}

func parseRaw(c curve.Name, text []byte) (parsedKey, error) {
	raw, err := decodeHex(text)
	if err != nil {
		return parsedKey{}, fmt.Errorf("not an xprv or another form that Tutti knows, and as a raw key %w", err)
	}
	defer clear(raw)
	if c == "" {
		return parsedKey{}, ErrCurveNeeded
	}
	key, size := parsedKey{curve: c}, secretSize(c)
	expand := seedExpanders[c]
	if expand != nil && len(raw) == 2*size {
		raw, key.public = raw[:size], bytes.Clone(raw[size:])
	}
	switch {
	case len(raw) != size:
		return parsedKey{}, fmt.Errorf("a raw %s key has %d hex digits, not %d", c, 2*size, 2*len(raw))
	case expand != nil:
		key.scalar = expand(raw)
	default:
		key.scalar = bytes.Clone(raw)
	}
	return key, nil
}

// seedExpanders turn a seed into its scalar, as in sections 5.1.5 and 5.2.5 of
// RFC 8032.
var seedExpanders = map[curve.Name]func(seed []byte) []byte{
	curve.Ed25519: func(seed []byte) []byte {
		h := sha512.Sum512(seed)
		defer clear(h[:])
		h[0] &^= 7
		h[31] = h[31]&0x7f | 0x40
		return ed25519.Group{}.ReduceScalar(h[:32]).Bytes()
	},
	curve.Ed448: func(seed []byte) []byte {
		h := sha3.SumSHAKE256(seed, 56)
		defer clear(h)
		h[0] &^= 3
		h[55] |= 0x80
		return ed448.Group{}.ReduceScalar(h).Bytes()
	},
}

// decodeHex hides the errors of package hex, which quote the input.
func decodeHex(text []byte) ([]byte, error) {
	digits := withoutSpace(text)
	defer clear(digits)
	if len(digits) >= 2 && bytes.EqualFold(digits[:2], []byte("0x")) {
		digits = digits[2:]
	}
	decoded := make([]byte, len(digits)/2)
	if _, err := hex.Decode(decoded, digits); err != nil {
		clear(decoded)
		if errors.Is(err, hex.ErrLength) {
			return nil, fmt.Errorf("it has an odd number of hex digits (%d)", len(digits))
		}
		return nil, errors.New("it has a character that is not a hex digit")
	}
	return decoded, nil
}
