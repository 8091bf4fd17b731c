// Package k256 offers package secp256k1 as a [curve.Group].
package k256

import (
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/internal/adapt"
	"github.com/tutti/tutti/curve/secp256k1"
)

const scalarSize, pointSize, wideSize = 32, 33, 64

// Group implements [curve.Group].
type Group struct{}

var _ curve.Group[Point, Scalar] = Group{}

// Name returns [curve.Secp256k1].
func (Group) Name() curve.Name { return curve.Secp256k1 }

// ScalarSize returns the length of an encoded scalar.
func (Group) ScalarSize() int { return scalarSize }

// PointSize returns the length of an encoded point.
func (Group) PointSize() int { return pointSize }

// WideSize returns the longest input of [Group.ReduceScalar].
func (Group) WideSize() int { return wideSize }

// NewScalar returns the scalar n.
func (Group) NewScalar(n uint64) Scalar {
	var s Scalar
	s.v.SetUint64(n)
	return s
}

// ParseScalar decodes a canonical scalar.
func (Group) ParseScalar(b []byte) (Scalar, error) {
	if len(b) != scalarSize {
		return Scalar{}, curve.ErrLength
	}
	var s Scalar
	if s.v.SetCanonicalBytes(b) != nil {
		return Scalar{}, curve.ErrScalarRange
	}
	return s, nil
}

// ReduceScalar reduces an integer modulo the order.
func (Group) ReduceScalar(b []byte) Scalar {
	adapt.CheckWide(b, wideSize)
	var wide [wideSize]byte
	defer clear(wide[:])
	copy(wide[wideSize-len(b):], b)
	var s Scalar
	s.v.SetUniformBytes(&wide)
	return s
}

// Generator returns the standard base point.
func (Group) Generator() Point { return FromAffine(secp256k1.Generator()) }

// BaseMul returns k times the generator.
func (Group) BaseMul(k Scalar) Point {
	var r Point
	r.v.ScalarBaseMult(&k.v)
	return r
}

// VarTimeMultiMul returns g*G plus the sum of ks[i]*points[i], for public values.
func (Group) VarTimeMultiMul(g Scalar, ks []Scalar, points []Point) Point {
	adapt.CheckTerms(len(ks), len(points))
	scalars := make([]secp256k1.Scalar, len(ks))
	for i := range ks {
		scalars[i] = ks[i].v
	}
	base := &g.v
	if g.IsZero() {
		base = nil
	}
	var r Point
	r.v.VarTimeMultiScalarMult(base, scalars, normalize(points))
	return r
}

// ParsePoint decodes a canonical element other than the identity.
func (Group) ParsePoint(b []byte) (Point, error) {
	if len(b) != pointSize {
		return Point{}, curve.ErrLength
	}
	var a secp256k1.Affine
	if err := a.SetCompressed(b); err != nil {
		if [pointSize]byte(b) == [pointSize]byte{} {
			return Point{}, curve.ErrIdentity
		}
		return Point{}, fmt.Errorf("%w: %w", curve.ErrPoint, err)
	}
	return FromAffine(a), nil
}

// ParsePoints decodes many points.
func (group Group) ParsePoints(encodings [][]byte) ([]Point, error) {
	compressed := make([][pointSize]byte, len(encodings))
	for i, b := range encodings {
		if len(b) == pointSize { // else it stays zero, which is refused
			compressed[i] = [pointSize]byte(b)
		}
	}
	affine := make([]secp256k1.Affine, len(encodings))
	if !secp256k1.Decompress(affine, compressed, nil) {
		return adapt.ParseEach(encodings, group.ParsePoint)
	}
	points := make([]Point, len(affine))
	for i, a := range affine {
		points[i] = FromAffine(a)
	}
	return points, nil
}

// EncodePoints encodes many points.
func (Group) EncodePoints(points []Point) [][]byte {
	encodings := make([][]byte, len(points))
	for i, a := range normalize(points) {
		b := a.Compressed()
		encodings[i] = b[:]
	}
	return encodings
}
