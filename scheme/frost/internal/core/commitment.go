package core

import (
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve"
)

// Halves splits a pair of encodings. Unless its length is right, one half's is wrong.
func Halves(b []byte) [][]byte { return [][]byte{b[:len(b)/2], b[len(b)/2:]} }

// EncodePair returns the hiding point followed by the binding point.
func EncodePair[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], pair [2]P) []byte {
	return slices.Concat(g.EncodePoints(pair[:])...)
}

// ParseCommitments decodes each signer's pair, or blames all whose is invalid.
func ParseCommitments[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], commitments [][]byte, signers int) ([][2]P, error) {
	if len(commitments) != signers {
		return nil, fmt.Errorf("%w: %d commitments for %d signers", ErrCount, len(commitments), signers)
	}
	halves := make([][]byte, 0, 2*signers)
	for _, commitment := range commitments {
		halves = append(halves, Halves(commitment)...)
	}
	points, err := g.ParsePoints(halves)
	if err != nil {
		return nil, blame(Commitment, signers, func(signer int) error {
			_, err := g.ParsePoints(Halves(commitments[signer]))
			return err
		})
	}
	pairs := make([][2]P, signers)
	for i := range pairs {
		pairs[i] = [2]P(points[2*i:])
	}
	return pairs, nil
}
