package musig2

import "github.com/tutti/tutti/curve/secp256k1"

// AggregateNonce is the sum of public nonces. Unlike theirs, either of its
// halves may be the point at infinity, written as 33 zero bytes.
type AggregateNonce [66]byte

// AggregateNonces sums the signers' nonces (NonceAgg). An aggregator sends the
// result to signers who use [NewSessionFromAggregate] or [SignDeterministic];
// [NewSession] does this step itself.
func AggregateNonces(nonces []PublicNonce) (AggregateNonce, error) {
	if len(nonces) == 0 {
		return AggregateNonce{}, errNoSigners
	}
	points, err := parseNonces(nonces)
	if err != nil {
		return AggregateNonce{}, err
	}
	sum := sumPairs(points)
	return encodePair(&sum), nil
}

// parseNonces returns two points for each signer.
func parseNonces(nonces []PublicNonce) ([]secp256k1.Affine, error) {
	encoded := make([][33]byte, 0, 2*len(nonces))
	for i := range nonces {
		encoded = append(encoded, [33]byte(nonces[i][:33]), [33]byte(nonces[i][33:]))
	}
	return decompress(encoded, ContributionPublicNonce, 2)
}

// parseAggregate decodes what the nonce aggregator sent.
func parseAggregate(nonce AggregateNonce, contribution Contribution) (pair [2]secp256k1.Affine, err error) {
	for half := range pair {
		encoded := [33]byte(nonce[33*half:])
		// DeterministicSign treats the others' sum as one signer's nonce, which
		// cannot be infinite.
		if encoded == [33]byte{} && contribution == ContributionAggregateNonce {
			continue
		}
		if err := pair[half].SetCompressed(encoded[:]); err != nil {
			return pair, &ContributionError{Contribution: contribution, Err: err}
		}
	}
	return pair, nil
}

// sumPairs adds up the points at even and at odd positions.
func sumPairs(points []secp256k1.Affine) (pair [2]secp256k1.Affine) {
	var sums [2]secp256k1.Point
	for i := range points {
		sums[i%2].VarTimeAddAffine(&sums[i%2], &points[i])
	}
	secp256k1.Normalize(pair[:], sums[:])
	return pair
}

func encodePair(pair *[2]secp256k1.Affine) (encoded [66]byte) {
	*(*[33]byte)(encoded[:33]) = pair[0].Compressed()
	*(*[33]byte)(encoded[33:]) = pair[1].Compressed()
	return encoded
}
