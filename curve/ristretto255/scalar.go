package ristretto255

import (
	"fmt"

	"github.com/gtank/ristretto255"
)

// A Scalar is an integer modulo the group order. The zero value is 0.
type Scalar struct{ v ristretto255.Scalar }

// Add returns s + t.
func (s Scalar) Add(t Scalar) Scalar {
	s.v.Add(&s.v, &t.v)
	return s
}

// Sub returns s - t.
func (s Scalar) Sub(t Scalar) Scalar {
	s.v.Subtract(&s.v, &t.v)
	return s
}

// Mul returns s * t.
func (s Scalar) Mul(t Scalar) Scalar {
	s.v.Multiply(&s.v, &t.v)
	return s
}

// Neg returns -s.
func (s Scalar) Neg() Scalar {
	s.v.Negate(&s.v)
	return s
}

// Invert returns 1/s, or zero for zero.
func (s Scalar) Invert() Scalar {
	s.v.Invert(&s.v)
	return s
}

// Equal reports whether s and t are equal.
func (s Scalar) Equal(t Scalar) bool { return s.v.Equal(&t.v) == 1 }

// IsZero reports whether s is zero.
func (s Scalar) IsZero() bool { return s.Equal(Scalar{}) }

// Bytes returns the canonical encoding.
func (s Scalar) Bytes() []byte { return s.v.Encode(nil) }

// Format prints a placeholder, since a scalar is often a secret.
func (Scalar) Format(f fmt.State, _ rune) { fmt.Fprint(f, "ristretto255.Scalar(hidden)") }
