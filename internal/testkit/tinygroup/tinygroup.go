// Package tinygroup is a [curve.Group] of 13 elements, so that tests can try
// every input of the generic code. It has no security, and only tests may import it.
//
// Points are the 13th roots of unity modulo 53. Points and scalars take one byte.
package tinygroup

import (
	"iter"

	"github.com/tutti/tutti/curve"
)

// Order is the number of points, and of scalars.
const Order = 13

const modulus, generator = 53, 16

// Tuples yields every list of n scalars. It reuses the list.
func Tuples(n int) iter.Seq[[]Scalar] {
	return func(yield func([]Scalar) bool) {
		tuple := make([]Scalar, n)
		for yield(tuple) {
			if wrapped := increment(tuple); wrapped {
				return
			}
		}
	}
}

func increment(digits []Scalar) (wrapped bool) {
	for i := range digits {
		if digits[i] = digits[i].Add(1); digits[i] != 0 {
			return false
		}
	}
	return true
}

// A Scalar is an integer below [Order].
type Scalar uint8

// Mod reduces n, which may be negative.
func Mod(n int) Scalar { return Scalar((n%Order + Order) % Order) }

// Add implements [curve.Scalar].
func (a Scalar) Add(b Scalar) Scalar { return (a + b) % Order }

// Sub implements [curve.Scalar].
func (a Scalar) Sub(b Scalar) Scalar { return (a + Order - b) % Order }

// Mul implements [curve.Scalar].
func (a Scalar) Mul(b Scalar) Scalar { return a * b % Order }

// Neg implements [curve.Scalar].
func (a Scalar) Neg() Scalar { return Scalar(0).Sub(a) }

// Invert implements [curve.Scalar].
func (a Scalar) Invert() Scalar {
	for b := range Scalar(Order) {
		if a.Mul(b) == 1 {
			return b
		}
	}
	return 0
}

// Equal implements [curve.Scalar].
func (a Scalar) Equal(b Scalar) bool { return a == b }

// IsZero implements [curve.Scalar].
func (a Scalar) IsZero() bool { return a == 0 }

// Bytes implements [curve.Scalar].
func (a Scalar) Bytes() []byte { return []byte{byte(a)} }

// A Point holds its residue less one, so that the zero value is the identity.
type Point struct{ lessOne int }

// Add implements [curve.Point].
func (p Point) Add(q Point) Point { return Point{(p.lessOne+1)*(q.lessOne+1)%modulus - 1} }

// Sub implements [curve.Point].
func (p Point) Sub(q Point) Point { return p.Add(q.Neg()) }

// Neg implements [curve.Point].
func (p Point) Neg() Point { return p.Mul(Order - 1) }

// Double implements [curve.Point].
func (p Point) Double() Point { return p.Add(p) }

// Mul implements [curve.Point].
func (p Point) Mul(k Scalar) (sum Point) {
	for range k {
		sum = sum.Add(p)
	}
	return sum
}

// Equal implements [curve.Point].
func (p Point) Equal(q Point) bool { return p == q }

// IsIdentity implements [curve.Point].
func (p Point) IsIdentity() bool { return p == Point{} }

// Bytes implements [curve.Point].
func (p Point) Bytes() []byte { return []byte{byte(p.lessOne + 1)} }

// Group implements [curve.Group].
type Group struct{}

// Name is one that no parser accepts.
func (Group) Name() curve.Name { return "tiny" }

// ScalarSize implements [curve.Group].
func (Group) ScalarSize() int { return 1 }

// PointSize implements [curve.Group].
func (Group) PointSize() int { return 1 }

// WideSize implements [curve.Group].
func (Group) WideSize() int { return 64 }

// NewScalar implements [curve.Group].
func (Group) NewScalar(n uint64) Scalar { return Scalar(n % Order) }

// ParseScalar implements [curve.Group].
func (Group) ParseScalar(b []byte) (Scalar, error) {
	switch {
	case len(b) != 1:
		return 0, curve.ErrLength
	case b[0] >= Order:
		return 0, curve.ErrScalarRange
	}
	return Scalar(b[0]), nil
}

// ReduceScalar reads big-endian bytes.
func (Group) ReduceScalar(b []byte) (k Scalar) {
	for _, digit := range b {
		k = Mod(int(k)<<8 | int(digit))
	}
	return k
}

// Generator implements [curve.Group].
func (Group) Generator() Point { return Point{generator - 1} }

// BaseMul implements [curve.Group].
func (g Group) BaseMul(k Scalar) Point { return g.Generator().Mul(k) }

// VarTimeMultiMul implements [curve.Group].
func (g Group) VarTimeMultiMul(base Scalar, ks []Scalar, points []Point) Point {
	if len(ks) != len(points) {
		panic("tinygroup: the lists differ in length")
	}
	sum := g.BaseMul(base)
	for i, point := range points {
		sum = sum.Add(point.Mul(ks[i]))
	}
	return sum
}

// ParsePoint implements [curve.Group].
func (Group) ParsePoint(b []byte) (Point, error) {
	if len(b) != 1 {
		return Point{}, curve.ErrLength
	}
	switch p := (Point{int(b[0]) - 1}); {
	case b[0] == 0 || b[0] >= modulus:
		return Point{}, curve.ErrPoint
	case p.IsIdentity():
		return Point{}, curve.ErrIdentity
	case !p.Neg().Add(p).IsIdentity():
		return Point{}, curve.ErrSubgroup
	default:
		return p, nil
	}
}

// ParsePoints implements [curve.Group].
func (g Group) ParsePoints(encodings [][]byte) (points []Point, err error) {
	points = make([]Point, len(encodings))
	for i, encoding := range encodings {
		if points[i], err = g.ParsePoint(encoding); err != nil {
			return nil, err
		}
	}
	return points, nil
}

// EncodePoints implements [curve.Group].
func (Group) EncodePoints(points []Point) [][]byte {
	encodings := make([][]byte, len(points))
	for i, point := range points {
		encodings[i] = point.Bytes()
	}
	return encodings
}
