package musig2

import (
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/signature/bip340"
)

// minBatch is the number of partials from which they are checked in one sum.
const minBatch = 4

// Aggregate turns all partials, in the order of the keys, into a BIP-340
// signature (PartialSigAgg), which it verifies before returning.
//
// A session from [NewSession] checks every partial first and names all signers
// whose partial is invalid, even if their errors cancel. A session from
// [NewSessionFromAggregate] can name only those whose partial is out of range;
// any other fault gives [ErrInvalidSignature].
func (s *Session) Aggregate(partials []Partial) ([64]byte, error) {
	if !s.initialized() {
		return [64]byte{}, uninitialized("session")
	}
	if signers := len(s.key.group.keys); len(partials) != signers {
		return [64]byte{}, wrongCount("partial signatures", len(partials), signers)
	}
	values, err := s.checkPartials(partials)
	if err != nil {
		return [64]byte{}, err
	}

	// s = s_1 + ... + s_u + e·g·tacc
	var sum secp256k1.Scalar
	sum.Mul(&s.challenge, &s.key.tweak)
	sum.CondNeg(&sum, s.key.point.OddY())
	for i := range values {
		sum.Add(&sum, &values[i])
	}
	var signature [64]byte
	*(*[32]byte)(signature[:32]) = s.finalNonce.X()
	*(*[32]byte)(signature[32:]) = sum.Bytes()

	key := s.key.XOnly()
	if bip340.Verify(key[:], s.message, signature[:]) != nil {
		return [64]byte{}, ErrInvalidSignature
	}
	s.key.group.observer.Public("signature", observe.Group, signature[:])
	return signature, nil
}

// checkPartials decodes the partials and verifies them as far as s can.
func (s *Session) checkPartials(partials []Partial) ([]secp256k1.Scalar, error) {
	values := make([]secp256k1.Scalar, len(partials))
	faults := make([]error, len(partials))
	var pending []int
	for signer := range partials {
		if values[signer].SetCanonicalBytes(partials[signer][:]) != nil {
			faults[signer] = ErrPartialRange
		} else if s.knowsNonces() && !s.remembers(signer, partials[signer]) {
			pending = append(pending, signer)
		}
	}
	batch := len(pending) >= minBatch && s.key.group.observer == nil
	if !batch || !s.satisfyEquations(pending, partials, values) {
		for _, signer := range pending {
			if !s.satisfiesEquation(signer, s.noncePair(signer), &values[signer]) {
				faults[signer] = ErrPartialMismatch
			}
		}
	}
	return values, blame(ContributionPartial, faults, 1)
}
