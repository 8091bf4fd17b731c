package typed

import (
	"errors"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/fault"
)

// Key reads a public key that is compressed, uncompressed, or x-only, which
// stands for the point with an even y.
func Key(field, pasted string) (key secp256k1.Affine, err error) {
	d, err := readDigits(field, pasted)
	if err != nil {
		return key, err
	}
	if n := len(d.text); n != 64 && n != 66 && n != 130 {
		return key, fault.In(field, "A public key has 66 hex digits, or 64 if it is x-only, and this has %d.", n)
	}
	encoded := make([]byte, len(d.text)/2)
	d.fill(encoded, 16)
	switch len(encoded) {
	case 32:
		err = key.SetXOnly(encoded)
	case 33:
		err = key.SetCompressed(encoded)
	default:
		return uncompressedKey(field, encoded)
	}
	return key, explainPoint(field, err)
}

func uncompressedKey(field string, encoded []byte) (key secp256k1.Affine, err error) {
	if encoded[0] != 4 {
		return key, fault.In(field, "A key of 130 digits starts with 04.")
	}
	x, y := encoded[1:33], [32]byte(encoded[33:])
	if err := key.SetXOnly(x); err != nil {
		return key, explainPoint(field, err)
	}
	if key.CondNeg(&key, secp256k1.Choice(y[31]&1)).Y() != y {
		return key, fault.In(field, "This point is not on the curve: its y does not belong to its x.")
	}
	return key, nil
}

func explainPoint(field string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, secp256k1.ErrPrefix):
		return fault.In(field, "A key of 66 digits starts with 02 or 03.")
	case errors.Is(err, secp256k1.ErrFieldRange):
		return fault.In(field, "This x coordinate is too large: it is not below the field size.")
	}
	return fault.In(field, "This key is not on the curve: no point has this x coordinate. Try changing its last digit.")
}
