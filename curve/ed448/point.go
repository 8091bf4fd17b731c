package ed448

import (
	"fmt"

	"github.com/cloudflare/circl/ecc/goldilocks"
)

// A Point is a group element. The zero value is the identity.
type Point struct {
	_   [0]func() // one point has many forms, so == must not compile
	v   goldilocks.Point
	set bool
}

// Add returns p + q.
func (p Point) Add(q Point) Point { return wrap(goldilocks.Curve{}.Add(p.inner(), q.inner())) }

// Sub returns p - q.
func (p Point) Sub(q Point) Point { return p.Add(q.Neg()) }

// Neg returns -p.
func (p Point) Neg() Point {
	v := p.inner()
	v.Neg()
	return wrap(v)
}

// Double returns 2p.
func (p Point) Double() Point { return p.Add(p) }

// Mul returns k*p.
func (p Point) Mul(k Scalar) Point { return wrap(goldilocks.Curve{}.ScalarMult(&k.v, p.inner())) }

// Equal reports whether p and q are the same point.
func (p Point) Equal(q Point) bool { return p.inner().IsEqual(q.inner()) }

// IsIdentity reports whether p is the identity.
func (p Point) IsIdentity() bool { return p.Equal(Point{}) }

// Bytes returns the compressed encoding.
func (p Point) Bytes() []byte {
	b := make([]byte, pointSize)
	_ = p.inner().ToBytes(b) // fails only on a short buffer
	return b
}

// Format prints a placeholder, since the projective form of k*G tells about k.
func (Point) Format(f fmt.State, _ rune) { fmt.Fprint(f, "ed448.Point(hidden)") }

func (p *Point) inner() *goldilocks.Point {
	if !p.set {
		return goldilocks.Curve{}.Identity()
	}
	return &p.v
}

func wrap(v *goldilocks.Point) Point { return Point{v: *v, set: true} }

// inSubgroup multiplies by the order with additions alone, because the library's
// multiplication drops the very torsion that is looked for.
func (p Point) inSubgroup() bool {
	order, sum, term := goldilocks.Curve{}.Order(), goldilocks.Curve{}.Identity(), p.inner()
	for bit := orderBits - 1; bit >= 0; bit-- {
		if sum.Double(); order[bit/8]>>(bit%8)&1 == 1 {
			sum.Add(term)
		}
	}
	return wrap(sum).IsIdentity()
}
