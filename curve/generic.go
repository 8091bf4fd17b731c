package curve

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// RandomScalar returns a uniform non-zero scalar.
func RandomScalar[P Point[P, S], S Scalar[S]](g Group[P, S], rand io.Reader) (S, error) {
	var zero S
	wide := make([]byte, g.WideSize())
	defer clear(wide)
	if _, err := io.ReadFull(rand, wide); err != nil {
		return zero, fmt.Errorf("curve: reading randomness: %w", err)
	}
	k := g.ReduceScalar(wide)
	if k.IsZero() {
		return zero, errors.New("curve: the source of randomness is broken: it gave zero")
	}
	return k, nil
}

// ParsePointOrIdentity is [Group.ParsePoint] for the few places where a protocol
// allows the identity.
func ParsePointOrIdentity[P Point[P, S], S Scalar[S]](g Group[P, S], b []byte) (P, error) {
	p, err := g.ParsePoint(b)
	var identity P
	if err != nil && bytes.Equal(b, identity.Bytes()) {
		return identity, nil
	}
	return p, err
}

// InvertScalars replaces every scalar by its inverse, with a single inversion.
// If one of them is zero, all become zero.
func InvertScalars[S Scalar[S]](scalars []S) {
	if len(scalars) == 0 {
		return
	}
	products := make([]S, len(scalars))
	defer clear(products)
	products[0] = scalars[0]
	for i := 1; i < len(scalars); i++ {
		products[i] = products[i-1].Mul(scalars[i])
	}
	inverse := products[len(scalars)-1].Invert()
	for i := len(scalars) - 1; i > 0; i-- {
		scalars[i], inverse = inverse.Mul(products[i-1]), inverse.Mul(scalars[i])
	}
	scalars[0] = inverse
}
