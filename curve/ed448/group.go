// Package ed448 offers the prime-order subgroup of edwards448 as a
// [curve.Group], over github.com/cloudflare/circl.
package ed448

import (
	"crypto/subtle"
	"encoding/binary"

	"github.com/cloudflare/circl/ecc/goldilocks"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/internal/adapt"
)

const scalarSize, pointSize, wideSize = 57, 57, 114

// Group implements [curve.Group].
type Group struct{}

var _ curve.Group[Point, Scalar] = Group{}

// Name returns [curve.Ed448].
func (Group) Name() curve.Name { return curve.Ed448 }

// ScalarSize returns the length of an encoded scalar.
func (Group) ScalarSize() int { return scalarSize }

// PointSize returns the length of an encoded point.
func (Group) PointSize() int { return pointSize }

// WideSize returns the longest input of [Group.ReduceScalar].
func (Group) WideSize() int { return wideSize }

// NewScalar returns the scalar n.
func (group Group) NewScalar(n uint64) Scalar {
	return group.ReduceScalar(binary.LittleEndian.AppendUint64(nil, n))
}

// ParseScalar decodes a canonical scalar.
func (group Group) ParseScalar(b []byte) (Scalar, error) {
	if len(b) != scalarSize {
		return Scalar{}, curve.ErrLength
	}
	s := group.ReduceScalar(b)
	if subtle.ConstantTimeCompare(s.Bytes(), b) != 1 {
		return Scalar{}, curve.ErrScalarRange
	}
	return s, nil
}

// ReduceScalar reduces an integer modulo the order.
func (Group) ReduceScalar(b []byte) Scalar {
	adapt.CheckWide(b, wideSize)
	var wide [wideSize]byte
	defer clear(wide[:])
	copy(wide[:], b)
	var s Scalar
	s.v.FromBytes(wide[:])
	return s
}

// Generator returns the standard base point.
func (Group) Generator() Point { return wrap(goldilocks.Curve{}.Generator()) }

// BaseMul returns k times the generator.
func (Group) BaseMul(k Scalar) Point { return wrap(goldilocks.Curve{}.ScalarBaseMult(&k.v)) }

// VarTimeMultiMul returns g*G plus the sum of ks[i]*points[i], for public values.
func (group Group) VarTimeMultiMul(g Scalar, ks []Scalar, points []Point) Point {
	adapt.CheckTerms(len(ks), len(points))
	sum := group.BaseMul(g)
	for i, p := range points {
		sum = sum.Add(p.Mul(ks[i]))
	}
	return sum
}

// ParsePoint decodes a canonical element other than the identity.
func (Group) ParsePoint(b []byte) (Point, error) {
	p, err := parseOnCurve(b)
	if err != nil {
		return Point{}, err
	}
	if p.IsIdentity() {
		return Point{}, curve.ErrIdentity
	}
	if !p.inSubgroup() {
		return Point{}, curve.ErrSubgroup
	}
	return p, nil
}

// ParsePoints decodes many points.
func (group Group) ParsePoints(encodings [][]byte) ([]Point, error) {
	return adapt.ParseEach(encodings, group.ParsePoint)
}

// EncodePoints encodes many points.
func (Group) EncodePoints(points []Point) [][]byte { return adapt.EncodeEach(points) }

// ParseTimesCofactor decodes any canonical point of the curve, torsion or not,
// and returns 4 times it, as the verification equation of RFC 8032 asks.
func (Group) ParseTimesCofactor(b []byte) (Point, error) {
	p, err := parseOnCurve(b)
	return p.Double().Double(), err
}

// parseOnCurve may return a point outside the group.
func parseOnCurve(b []byte) (Point, error) {
	if len(b) != pointSize {
		return Point{}, curve.ErrLength
	}
	v, err := goldilocks.FromBytes(b)
	if err != nil {
		return Point{}, curve.ErrPoint
	}
	return wrap(v), nil
}
