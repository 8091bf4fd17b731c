package share

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
)

// validate checks a record from outside. With findKey, it gets the key that its
// public shares determine.
func (r record) validate(findKey bool) (*Public, error) {
	g, err := arithmeticOf(r.Curve)
	if err != nil {
		return nil, err
	}
	if err := checkThreshold(len(r.Shares), r.Threshold); err != nil {
		return nil, err
	}
	if len(r.Positions) != len(r.Shares) {
		return nil, fmt.Errorf("%w: %d for %d public shares", errPosition, len(r.Positions), len(r.Shares))
	}
	return g.validate(r, findKey)
}

func (g group[P, S]) validate(r record, findKey bool) (*Public, error) {
	var t Table[P, S]
	var err error
	if t.Positions, err = g.parseScalars(r.Positions); err != nil {
		return nil, fmt.Errorf("%w: %w", errPosition, err)
	}
	for i, x := range t.Positions {
		if x.IsZero() || slices.ContainsFunc(t.Positions[:i], x.Equal) {
			return nil, fmt.Errorf("%w: that of holder %d is not", errPosition, i)
		}
	}
	if t.Shares, err = g.ParsePoints(r.Shares); err != nil {
		return nil, fmt.Errorf("public share: %w", err)
	}
	if findKey {
		var zero S
		r.Key = g.VarTimeMultiMul(zero, Lagrange(g.Group, t.Positions[:r.Threshold]), t.Shares[:r.Threshold]).Bytes()
	}
	if t.Key, err = g.ParsePoint(r.Key); err != nil {
		return nil, fmt.Errorf("public key: %w", err)
	}
	if err := g.varTimeCheckDegree(t, r.Threshold, transcript.Sum("tutti/share/degree", wire.Marshal(r))); err != nil {
		return nil, err
	}
	return &Public{record: r, group: g, table: t}, nil
}

// varTimeCheckDegree tests whether the key, at zero, and the n public shares lie
// on a polynomial F of degree exactly threshold-1, in two sums.
//
// The sum of h(x)/prod(x-x') over those n+1 positions is the coefficient of x^n
// in the polynomial through the values of h. For h = F*(x-r)^(n-threshold) that
// is zero if F's degree is below the threshold, and otherwise for at most n
// values of r, which is hashed from the data. With one more factor x-r it is
// F's leading coefficient.
func (g group[P, S]) varTimeCheckDegree(t Table[P, S], threshold int, digest [32]byte) error {
	var zero S
	xs, points := append([]S{zero}, t.Positions...), append([]P{t.Key}, t.Shares...)
	r := g.scalarFrom(digest)
	weights := g.differences(xs)
	curve.InvertScalars(weights)
	for i, x := range xs {
		weights[i] = weights[i].Mul(g.varTimePower(x.Sub(r), len(t.Shares)-threshold))
	}
	if !g.VarTimeMultiMul(zero, weights, points).IsIdentity() {
		return ErrInconsistent
	}
	for i, x := range xs {
		weights[i] = weights[i].Mul(x.Sub(r))
	}
	if g.VarTimeMultiMul(zero, weights, points).IsIdentity() {
		return fmt.Errorf("%w: fewer than %d holders could sign", ErrInconsistent, threshold)
	}
	return nil
}

func (g group[P, S]) checkSecret(p *Public, index int, secret []byte) error {
	x, err := g.ParseScalar(secret)
	if err != nil {
		return fmt.Errorf("secret: %w", err)
	}
	if !g.BaseMul(x).Equal(g.tableOf(p).Shares[index]) {
		return ErrWrongSecret
	}
	return nil
}

// publish encodes a table that was computed here, and is consistent by
// construction. It refuses the identity, which would not parse again.
func (g group[P, S]) publish(t Table[P, S], threshold int, chainCode [32]byte, epoch Epoch) (*Public, error) {
	points := append([]P{t.Key}, t.Shares...)
	if slices.ContainsFunc(points, P.IsIdentity) {
		return nil, fmt.Errorf("the key or a public share: %w", curve.ErrIdentity)
	}
	encoded := g.EncodePoints(points)
	return &Public{group: g, table: t, record: record{
		Curve: g.Name(), Threshold: threshold, Key: encoded[0],
		Positions: encodeScalars(t.Positions), Shares: encoded[1:],
		ChainCode: chainCode, Counter: epoch.Counter, Hash: epoch.Hash,
	}}, nil
}
