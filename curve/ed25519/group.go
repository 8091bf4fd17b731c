// Package ed25519 offers the prime-order subgroup of edwards25519 as a
// [curve.Group], over filippo.io/edwards25519.
package ed25519

import (
	"bytes"
	"encoding/binary"

	"filippo.io/edwards25519"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/internal/adapt"
)

const scalarSize, pointSize, wideSize = 32, 32, 64

// Group implements [curve.Group].
type Group struct{}

var _ curve.Group[Point, Scalar] = Group{}

// Name returns [curve.Ed25519].
func (Group) Name() curve.Name { return curve.Ed25519 }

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
func (Group) ParseScalar(b []byte) (Scalar, error) {
	if len(b) != scalarSize {
		return Scalar{}, curve.ErrLength
	}
	var s Scalar
	if _, err := s.v.SetCanonicalBytes(b); err != nil {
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
	_, _ = s.v.SetUniformBytes(wide[:]) // fails only on another length
	return s
}

// Generator returns the standard base point.
func (Group) Generator() Point { return wrap(edwards25519.NewGeneratorPoint()) }

// BaseMul returns k times the generator.
func (Group) BaseMul(k Scalar) Point { return wrap(new(edwards25519.Point).ScalarBaseMult(&k.v)) }

// VarTimeMultiMul returns g*G plus the sum of ks[i]*points[i], for public values.
func (Group) VarTimeMultiMul(g Scalar, ks []Scalar, points []Point) Point {
	adapt.CheckTerms(len(ks), len(points))
	scalars, terms := []*edwards25519.Scalar{&g.v}, []*edwards25519.Point{edwards25519.NewGeneratorPoint()}
	for i := range ks {
		scalars, terms = append(scalars, &ks[i].v), append(terms, points[i].inner())
	}
	return wrap(edwards25519.NewIdentityPoint().VarTimeMultiScalarMult(scalars, terms))
}

// ParsePoint decodes a canonical element other than the identity.
func (group Group) ParsePoint(b []byte) (Point, error) {
	p, err := parseOnCurve(b)
	if err != nil {
		return Point{}, err
	}
	if p.IsIdentity() {
		return Point{}, curve.ErrIdentity
	}
	// The order is no scalar, so check that (order-1)*p = -p.
	minusOne := group.NewScalar(1).Neg()
	if !wrap(new(edwards25519.Point).VarTimeDoubleScalarBaseMult(&minusOne.v, p.inner(), edwards25519.NewScalar())).Equal(p.Neg()) {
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
// and returns 8 times it, as the verification equation of RFC 8032 asks.
func (Group) ParseTimesCofactor(b []byte) (Point, error) {
	p, err := parseOnCurve(b)
	return p.Double().Double().Double(), err
}

// parseOnCurve may return a point outside the group.
func parseOnCurve(b []byte) (Point, error) {
	if len(b) != pointSize {
		return Point{}, curve.ErrLength
	}
	// The library accepts y >= p and a negative zero, so encode again and compare.
	v, err := new(edwards25519.Point).SetBytes(b)
	if err != nil || !bytes.Equal(v.Bytes(), b) {
		return Point{}, curve.ErrPoint
	}
	return wrap(v), nil
}
