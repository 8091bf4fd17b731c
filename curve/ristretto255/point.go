package ristretto255

import (
	"fmt"

	"github.com/gtank/ristretto255"
)

// A Point is a group element. The zero value is the identity.
type Point struct {
	_   [0]func() // one point has many forms, so == must not compile
	v   ristretto255.Element
	set bool
}

// Add returns p + q.
func (p Point) Add(q Point) Point { return wrap(ristretto255.NewElement().Add(p.inner(), q.inner())) }

// Sub returns p - q.
func (p Point) Sub(q Point) Point { return p.Add(q.Neg()) }

// Neg returns -p.
func (p Point) Neg() Point { return wrap(ristretto255.NewElement().Negate(p.inner())) }

// Double returns 2p.
func (p Point) Double() Point { return p.Add(p) }

// Mul returns k*p.
func (p Point) Mul(k Scalar) Point {
	return wrap(ristretto255.NewElement().ScalarMult(&k.v, p.inner()))
}

// Equal reports whether p and q are the same point.
func (p Point) Equal(q Point) bool { return p.inner().Equal(q.inner()) == 1 }

// IsIdentity reports whether p is the identity.
func (p Point) IsIdentity() bool { return p.Equal(Point{}) }

// Bytes returns the compressed encoding.
func (p Point) Bytes() []byte { return p.inner().Encode(nil) }

// Format prints a placeholder, since the projective form of k*G tells about k.
func (Point) Format(f fmt.State, _ rune) { fmt.Fprint(f, "ristretto255.Point(hidden)") }

func (p *Point) inner() *ristretto255.Element {
	if !p.set {
		return ristretto255.NewElement()
	}
	return &p.v
}

func wrap(v *ristretto255.Element) Point { return Point{v: *v, set: true} }
