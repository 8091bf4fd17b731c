package typed

import (
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/fault"
)

const scalarDigits = 64

// Number reads a number from 1 to the group order minus 1. It is hex if it
// starts with 0x, has a letter or has exactly 64 digits, and otherwise decimal.
func Number(field, pasted string) (secp256k1.Scalar, error) {
	d, err := readDigits(field, pasted)
	if err != nil {
		return secp256k1.Scalar{}, err
	}
	return d.scalar(field)
}

// Secret is like [Number], but takes bare hex of any other length than 64 for a
// slip in copying, which would otherwise just look like a failed attack.
func Secret(field, pasted string) (secp256k1.Scalar, error) {
	d, err := readDigits(field, pasted)
	if err != nil {
		return secp256k1.Scalar{}, err
	}
	if !d.prefixed && d.hasLetters() && len(d.text) != scalarDigits {
		return secp256k1.Scalar{}, fault.In(field, "A secret has 64 hex digits, and this has %d. For a shorter one, use decimal or start with 0x.", len(d.text))
	}
	return d.scalar(field)
}

func (d digits) scalar(field string) (scalar secp256k1.Scalar, err error) {
	base := 10
	if d.prefixed || d.hasLetters() || len(d.text) == scalarDigits {
		base = 16
	}
	var number [32]byte
	if !d.fill(number[:], base) || scalar.SetCanonicalBytes(number[:]) != nil {
		return scalar, fault.In(field, "This is too large. It must be below the group order, which is just under 2²⁵⁶.")
	}
	if scalar.IsZero() {
		return scalar, fault.In(field, "Zero gives the point at infinity. Use 1 or more.")
	}
	return scalar, nil
}
