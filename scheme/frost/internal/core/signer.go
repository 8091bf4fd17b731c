package core

import (
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share"
)

// A Signer is one holder's secret share.
type Signer[P curve.Point[P, S], S curve.Scalar[S]] struct {
	Position S
	Public   P
	// Secret is a closure because fmt cannot look inside one.
	Secret func() S
}

// NewSigner reads a share that package share has validated.
func NewSigner[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], own *share.Share) (Signer[P, S], error) {
	if own == nil {
		return Signer[P, S]{}, fmt.Errorf("%w: share", ErrUninitialized)
	}
	table, err := decode(g, own.Public())
	if err != nil {
		return Signer[P, S]{}, err
	}
	secret, err := share.Scalar(g, own)
	return Signer[P, S]{table.Positions[own.Index()], table.Shares[own.Index()], func() S { return secret }}, err
}

// ParseSigner decodes a secret share from outside.
func ParseSigner[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], position S, secretShare []byte) (Signer[P, S], error) {
	secret, err := g.ParseScalar(secretShare)
	if err != nil || secret.IsZero() {
		return Signer[P, S]{}, ErrSecretRange
	}
	return Signer[P, S]{position, g.BaseMul(secret), func() S { return secret }}, nil
}
