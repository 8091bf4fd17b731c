package ed448

import (
	"crypto/subtle"
	"fmt"

	"github.com/cloudflare/circl/ecc/goldilocks"
)

// A Scalar is an integer modulo the group order. The zero value is 0.
type Scalar struct{ v goldilocks.Scalar }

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
func (s Scalar) Neg() Scalar { return Scalar{}.Sub(s) }

// Invert returns 1/s, or zero for zero.
func (s Scalar) Invert() Scalar {
	// Fermat: the exponent, the order less two, is public.
	exponent, power := Group{}.NewScalar(2).Neg(), Group{}.NewScalar(1)
	for bit := orderBits - 1; bit >= 0; bit-- {
		if power = power.Mul(power); exponent.v[bit/8]>>(bit%8)&1 == 1 {
			power = power.Mul(s)
		}
	}
	return power
}

// Equal reports whether s and t are equal.
func (s Scalar) Equal(t Scalar) bool { return subtle.ConstantTimeCompare(s.v[:], t.v[:]) == 1 }

// IsZero reports whether s is zero.
func (s Scalar) IsZero() bool { return s.Equal(Scalar{}) }

// Bytes returns the canonical encoding.
func (s Scalar) Bytes() []byte {
	b := make([]byte, scalarSize)
	copy(b, s.v[:])
	return b
}

// Format prints a placeholder, since a scalar is often a secret.
func (Scalar) Format(f fmt.State, _ rune) { fmt.Fprint(f, "ed448.Scalar(hidden)") }

const orderBits = 446
