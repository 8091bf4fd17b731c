package k256

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve/secp256k1"
)

// A Point is a group element. The zero value is the identity.
type Point struct {
	_ [0]func() // one point has many forms, so == must not compile
	v secp256k1.Point
	// A parsed point keeps its coordinates, which saves an inversion whenever
	// it is encoded or enters a sum.
	affine    secp256k1.Affine
	hasAffine bool
}

// Add returns p + q.
func (p Point) Add(q Point) Point {
	var r Point
	r.v.Add(&p.v, &q.v)
	return r
}

// Sub returns p - q.
func (p Point) Sub(q Point) Point {
	var r Point
	r.v.Sub(&p.v, &q.v)
	return r
}

// Neg returns -p.
func (p Point) Neg() Point {
	p.v.Neg(&p.v)
	p.affine.Neg(&p.affine)
	return p
}

// Double returns 2p.
func (p Point) Double() Point {
	var r Point
	r.v.Double(&p.v)
	return r
}

// Mul returns k*p.
func (p Point) Mul(k Scalar) Point {
	var r Point
	r.v.ScalarMult(&k.v, &p.v)
	return r
}

// Equal reports whether p and q are the same point.
func (p Point) Equal(q Point) bool { return p.v.Equal(&q.v) }

// IsIdentity reports whether p is the identity.
func (p Point) IsIdentity() bool { return p.v.IsInfinity() }

// Bytes returns the compressed encoding.
func (p Point) Bytes() []byte {
	a := p.Affine()
	b := a.Compressed()
	return b[:]
}

// Format prints a placeholder, since the projective form of k*G tells about k.
func (Point) Format(f fmt.State, _ rune) { fmt.Fprint(f, "k256.Point(hidden)") }

// FromAffine wraps a point of package secp256k1.
func FromAffine(a secp256k1.Affine) Point {
	p := Point{affine: a, hasAffine: true}
	p.v.SetAffine(&a)
	return p
}

// Affine returns p as a point of package secp256k1.
func (p Point) Affine() secp256k1.Affine {
	if !p.hasAffine {
		p.affine.SetPoint(&p.v)
	}
	return p.affine
}

// normalize spends at most one inversion.
func normalize(points []Point) []secp256k1.Affine {
	affine := make([]secp256k1.Affine, len(points))
	if !slices.ContainsFunc(points, func(p Point) bool { return !p.hasAffine }) {
		for i := range points {
			affine[i] = points[i].affine
		}
		return affine
	}
	projective := make([]secp256k1.Point, len(points))
	for i := range points {
		projective[i] = points[i].v
	}
	secp256k1.Normalize(affine, projective)
	return affine
}
