package core

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share"
)

// A Quorum is the public side of the holders who sign together.
type Quorum[P curve.Point[P, S], S curve.Scalar[S]] struct {
	Group     curve.Group[P, S]
	Key       P
	Positions []S
	Shares    []P
	weights   []S // Lagrange coefficients at zero
}

// CheckSizes refuses impossible thresholds and numbers of signers.
func CheckSizes(threshold, signers, holders int) error {
	switch {
	case threshold < 1 || threshold > holders || holders > share.MaxHolders:
		return fmt.Errorf("%w, not %d of %d", ErrThreshold, threshold, holders)
	case signers < threshold || signers > holders:
		return fmt.Errorf("%w: %d sign for %d of %d", ErrSignerCount, signers, threshold, holders)
	}
	return nil
}

// CheckIndices refuses a list that is not a set of holders who can sign.
func CheckIndices(threshold, holders int, signers []int) error {
	if err := CheckSizes(threshold, len(signers), holders); err != nil {
		return err
	}
	var seen [share.MaxHolders]bool
	for _, signer := range signers {
		switch {
		case signer < 0 || signer >= holders:
			return fmt.Errorf("%w: %d, of %d holders", ErrSignerRange, signer, holders)
		case seen[signer]:
			return fmt.Errorf("%w: %d", ErrDuplicateSigner, signer)
		}
		seen[signer] = true
	}
	return nil
}

// NewQuorum selects signers from key material that package share has validated.
func NewQuorum[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], public *share.Public, signers []int) (*Quorum[P, S], error) {
	table, err := decode(g, public)
	if err != nil {
		return nil, err
	}
	if err := CheckIndices(public.Threshold(), public.Holders(), signers); err != nil {
		return nil, err
	}
	q := &Quorum[P, S]{Group: g, Key: table.Key, Positions: make([]S, len(signers)), Shares: make([]P, len(signers))}
	for place, holder := range signers {
		q.Positions[place], q.Shares[place] = table.Positions[holder], table.Shares[holder]
	}
	q.weights = share.Lagrange(g, q.Positions)
	return q, nil
}

func decode[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], public *share.Public) (share.Table[P, S], error) {
	switch {
	case public == nil || public.Curve() == "":
		return share.Table[P, S]{}, fmt.Errorf("%w: key", ErrUninitialized)
	case public.Curve() != g.Name():
		return share.Table[P, S]{}, fmt.Errorf("%w: %s, not %s", ErrCurve, public.Curve(), g.Name())
	}
	return share.Decode(g, public)
}

// ParseQuorum checks key material from outside. The positions must be distinct.
func ParseQuorum[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], key []byte, positions []S, publicShares [][]byte) (*Quorum[P, S], error) {
	if len(publicShares) != len(positions) {
		return nil, fmt.Errorf("%w: %d public shares for %d signers", ErrCount, len(publicShares), len(positions))
	}
	q := &Quorum[P, S]{Group: g, Positions: positions, Shares: make([]P, len(positions)), weights: share.Lagrange(g, positions)}
	var err error
	for i, encoded := range publicShares {
		if q.Shares[i], err = g.ParsePoint(encoded); err != nil {
			return nil, fmt.Errorf("%w, at index %d: %w", ErrPublicShare, i, err)
		}
	}
	var zero S
	interpolated := g.VarTimeMultiMul(zero, q.weights, q.Shares)
	if interpolated.IsIdentity() {
		return nil, fmt.Errorf("%w: %w", ErrKeyMismatch, curve.ErrIdentity)
	}
	if q.Key, err = g.ParsePoint(key); err != nil || !q.Key.Equal(interpolated) {
		return nil, ErrKeyMismatch
	}
	return q, nil
}

// locate returns a signer's place in the quorum.
func (q *Quorum[P, S]) locate(signer *Signer[P, S]) (int, error) {
	place := slices.IndexFunc(q.Positions, signer.Position.Equal)
	switch {
	case place < 0:
		return 0, ErrNotASigner
	case !q.Shares[place].Equal(signer.Public):
		return 0, ErrWrongShare
	}
	return place, nil
}
