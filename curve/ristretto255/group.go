// Package ristretto255 offers the group of RFC 9496 as a [curve.Group], over
// github.com/gtank/ristretto255.
package ristretto255

import (
	"encoding/binary"

	"github.com/gtank/ristretto255"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/internal/adapt"
)

const scalarSize, pointSize, wideSize = 32, 32, 64

// Group implements [curve.Group].
type Group struct{}

var _ curve.Group[Point, Scalar] = Group{}

// Name returns [curve.Ristretto255].
func (Group) Name() curve.Name { return curve.Ristretto255 }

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
	if s.v.Decode(b) != nil {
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
	s.v.FromUniformBytes(wide[:])
	return s
}

// Generator returns the standard base point.
func (Group) Generator() Point { return wrap(ristretto255.NewElement().Base()) }

// BaseMul returns k times the generator.
func (Group) BaseMul(k Scalar) Point { return wrap(ristretto255.NewElement().ScalarBaseMult(&k.v)) }

// VarTimeMultiMul returns g*G plus the sum of ks[i]*points[i], for public values.
func (Group) VarTimeMultiMul(g Scalar, ks []Scalar, points []Point) Point {
	adapt.CheckTerms(len(ks), len(points))
	scalars, terms := []*ristretto255.Scalar{&g.v}, []*ristretto255.Element{ristretto255.NewElement().Base()}
	for i := range ks {
		scalars, terms = append(scalars, &ks[i].v), append(terms, points[i].inner())
	}
	return wrap(ristretto255.NewElement().VarTimeMultiScalarMult(scalars, terms))
}

// ParsePoint decodes a canonical element other than the identity.
func (Group) ParsePoint(b []byte) (Point, error) {
	if len(b) != pointSize {
		return Point{}, curve.ErrLength
	}
	v := ristretto255.NewElement()
	if v.Decode(b) != nil {
		return Point{}, curve.ErrPoint
	}
	if wrap(v).IsIdentity() {
		return Point{}, curve.ErrIdentity
	}
	return wrap(v), nil
}

// ParsePoints decodes many points.
func (group Group) ParsePoints(encodings [][]byte) ([]Point, error) {
	return adapt.ParseEach(encodings, group.ParsePoint)
}

// EncodePoints encodes many points.
func (Group) EncodePoints(points []Point) [][]byte { return adapt.EncodeEach(points) }
