package k256

import (
	"fmt"

	"github.com/tutti/tutti/curve/secp256k1"
)

// A Scalar is an integer modulo the group order. The zero value is 0.
type Scalar struct{ v secp256k1.Scalar }

// Add returns s + t.
func (s Scalar) Add(t Scalar) Scalar {
	s.v.Add(&s.v, &t.v)
	return s
}

// Sub returns s - t.
func (s Scalar) Sub(t Scalar) Scalar {
	s.v.Sub(&s.v, &t.v)
	return s
}

// Mul returns s * t.
func (s Scalar) Mul(t Scalar) Scalar {
	s.v.Mul(&s.v, &t.v)
	return s
}

// Neg returns -s.
func (s Scalar) Neg() Scalar {
	s.v.Neg(&s.v)
	return s
}

// Invert returns 1/s, or zero for zero.
func (s Scalar) Invert() Scalar {
	s.v.Invert(&s.v)
	return s
}

// Equal reports whether s and t are equal.
func (s Scalar) Equal(t Scalar) bool { return s.v.Equal(&t.v) }

// IsZero reports whether s is zero.
func (s Scalar) IsZero() bool { return s.v.IsZero() }

// Bytes returns the canonical encoding.
func (s Scalar) Bytes() []byte {
	b := s.v.Bytes()
	return b[:]
}

// Format prints a placeholder, since a scalar is often a secret.
func (Scalar) Format(f fmt.State, _ rune) { fmt.Fprint(f, "k256.Scalar(hidden)") }

// FromConcrete wraps a scalar of package secp256k1.
func FromConcrete(s secp256k1.Scalar) Scalar { return Scalar{s} }
