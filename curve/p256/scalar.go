package p256

import (
	"crypto/subtle"
	"fmt"
	"sync"

	"filippo.io/bigmod"
)

// A Scalar is an integer modulo the group order. The zero value is 0.
type Scalar struct {
	v [scalarSize]byte // big-endian, below the order
}

// Add returns s + t.
func (s Scalar) Add(t Scalar) Scalar { return fromNat(s.nat().Add(t.nat(), order())) }

// Sub returns s - t.
func (s Scalar) Sub(t Scalar) Scalar { return fromNat(s.nat().Sub(t.nat(), order())) }

// Mul returns s * t.
func (s Scalar) Mul(t Scalar) Scalar { return fromNat(s.nat().Mul(t.nat(), order())) }

// Neg returns -s.
func (s Scalar) Neg() Scalar { return Scalar{}.Sub(s) }

// Invert returns 1/s, or zero for zero.
func (s Scalar) Invert() Scalar {
	exponent := Group{}.NewScalar(2).Neg()
	return fromNat(bigmod.NewNat().Exp(s.nat(), exponent.v[:], order()))
}

// Equal reports whether s and t are equal.
func (s Scalar) Equal(t Scalar) bool { return subtle.ConstantTimeCompare(s.v[:], t.v[:]) == 1 }

// IsZero reports whether s is zero.
func (s Scalar) IsZero() bool { return s.Equal(Scalar{}) }

// Bytes returns the canonical encoding.
func (s Scalar) Bytes() []byte { return s.v[:] }

// Format prints a placeholder, since a scalar is often a secret.
func (Scalar) Format(f fmt.State, _ rune) { fmt.Fprint(f, "p256.Scalar(hidden)") }

var order = sync.OnceValue(func() *bigmod.Modulus {
	return must(bigmod.NewModulus([]byte(
		"\xff\xff\xff\xff\x00\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff" +
			"\xbc\xe6\xfa\xad\xa7\x17\x9e\x84\xf3\xb9\xca\xc2\xfc\x63\x25\x51")))
})

func (s *Scalar) nat() *bigmod.Nat { return must(bigmod.NewNat().SetBytes(s.v[:], order())) }

func fromNat(n *bigmod.Nat) Scalar { return Scalar{[scalarSize]byte(n.Bytes(order()))} }
