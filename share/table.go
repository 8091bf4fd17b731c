package share

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve"
)

// A Table is a [Public] as the scalars and points of its curve.
type Table[P, S any] struct {
	Key P
	// Positions says where each holder's share lies on the polynomial. Holder i
	// of a key made here is at i+1; imported shares may be anywhere but zero.
	Positions []S
	// Shares contains each holder's scalar times the generator.
	Shares []P
}

// Decode returns a copy of p's table. It fails if g is not p's curve.
func Decode[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], p *Public) (Table[P, S], error) {
	if p.missing() {
		return Table[P, S]{}, errNoShare
	}
	t, ok := p.table.(Table[P, S])
	if !ok {
		return t, fmt.Errorf("%w: the key is on %s, not %s", ErrCurve, p.Curve(), g.Name())
	}
	return Table[P, S]{Key: t.Key, Positions: slices.Clone(t.Positions), Shares: slices.Clone(t.Shares)}, nil
}

// Scalar returns the holder's secret for signing. It fails if g is not the
// share's curve.
func Scalar[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], s *Share) (S, error) {
	var zero S
	if s.missing() {
		return zero, errNoShare
	}
	if s.public.Curve() != g.Name() {
		return zero, fmt.Errorf("%w: the share is on %s, not %s", ErrCurve, s.public.Curve(), g.Name())
	}
	return g.ParseScalar(s.secret())
}

func (group[P, S]) tableOf(p *Public) Table[P, S] { return p.table.(Table[P, S]) }
