package core

import (
	"fmt"
	"io"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/secnonce"
)

// A Nonce is the hiding and the binding scalar, with their points.
type Nonce[P curve.Point[P, S], S curve.Scalar[S]] struct {
	scalars [2]S
	points  [2]P
}

// NewNonce returns a single-use nonce and its encoded commitment. It erases k.
func NewNonce[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], k *[2]S) (*secnonce.Cell[Nonce[P, S]], []byte, error) {
	defer clear(k[:])
	if k[0].IsZero() || k[1].IsZero() {
		return nil, nil, ErrNonceRange
	}
	nonce := &Nonce[P, S]{*k, [2]P{g.BaseMul(k[0]), g.BaseMul(k[1])}}
	return secnonce.New(nonce), EncodePair(g, nonce.points), nil
}

// Spend takes a nonce out of its cell. The caller must erase it.
func Spend[P curve.Point[P, S], S curve.Scalar[S]](cell *secnonce.Cell[Nonce[P, S]]) (*Nonce[P, S], error) {
	if !secnonce.Issued(cell) {
		return nil, fmt.Errorf("%w: nonce", ErrUninitialized)
	}
	if nonce := secnonce.Spend(cell); nonce != nil {
		return nonce, nil
	}
	return nil, ErrNonceSpent
}

// Erase overwrites the nonce.
func (n *Nonce[P, S]) Erase() { *n = Nonce[P, S]{} }

// Discard spends a nonce unused.
func Discard[P curve.Point[P, S], S curve.Scalar[S]](cell *secnonce.Cell[Nonce[P, S]]) {
	if nonce, err := Spend(cell); err == nil {
		nonce.Erase()
	}
}

// Export spends a nonce and returns its two scalars.
func Export[P curve.Point[P, S], S curve.Scalar[S]](cell *secnonce.Cell[Nonce[P, S]]) ([]byte, error) {
	nonce, err := Spend(cell)
	if err != nil {
		return nil, err
	}
	defer nonce.Erase()
	hiding, binding := nonce.scalars[0].Bytes(), nonce.scalars[1].Bytes()
	defer clear(hiding)
	defer clear(binding)
	return slices.Concat(hiding, binding), nil
}

// Import reverses Export. The same bytes must never be imported twice.
func Import[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], encoded []byte) (*secnonce.Cell[Nonce[P, S]], error) {
	var k [2]S
	defer clear(k[:])
	for i, half := range Halves(encoded) {
		var err error
		if k[i], err = g.ParseScalar(half); err != nil {
			return nil, ErrNonceRange
		}
	}
	cell, _, err := NewNonce(g, &k)
	return cell, err
}

// ReadRandom fills b.
func ReadRandom(rand io.Reader, b []byte) error {
	if rand == nil {
		return fmt.Errorf("%w: source of randomness", ErrUninitialized)
	}
	if _, err := io.ReadFull(rand, b); err != nil {
		return fmt.Errorf("%w: %w", ErrRandomness, err)
	}
	return nil
}
