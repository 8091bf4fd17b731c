package musig2

import (
	"encoding/binary"
	"fmt"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/taghash"
)

var (
	batchSeedHash   = taghash.New("Tutti/MuSig2/batch seed")
	batchWeightHash = taghash.New("Tutti/MuSig2/batch weight")
)

// VerifyPartial checks one signer's partial against that signer's key and
// nonce (PartialSigVerify). [Session.Aggregate] checks all partials anyway, so
// this is for learning of a fault as soon as a partial arrives.
func (s *Session) VerifyPartial(signer int, partial Partial) error {
	switch {
	case !s.initialized():
		return uninitialized("session")
	case !s.knowsNonces():
		return errNoncesUnknown
	case signer < 0 || signer >= len(s.nonces):
		return fmt.Errorf("%w: %d, of %d signers", errSignerIndex, signer, len(s.nonces))
	}
	var value secp256k1.Scalar
	var fault error
	switch {
	case value.SetCanonicalBytes(partial[:]) != nil:
		fault = ErrPartialRange
	case s.remembers(signer, partial):
		return nil
	case !s.satisfiesEquation(signer, s.noncePair(signer), &value):
		fault = ErrPartialMismatch
	default:
		s.remember(signer, partial)
		return nil
	}
	return &ContributionError{Signers: []int{signer}, Contribution: ContributionPartial, Err: fault}
}

func (s *Session) remember(signer int, partial Partial) {
	if s.knowsNonces() {
		s.verified[signer].Store(&partial)
	}
}

// remembers reports whether exactly this partial has passed this signer's
// equation. An observed session forgets, so that every check is reported.
func (s *Session) remembers(signer int, partial Partial) bool {
	known := s.verified[signer].Load()
	return known != nil && *known == partial && s.key.group.observer == nil
}

// equation returns the factors with which a signer's verification equation
//
//	value·G = ±(R1 + b·R2) + e·a·g·gacc·P
//
// reads base·G + R1 + b·R2 + key·P = 0.
func (s *Session) equation(signer int, value *secp256k1.Scalar) (base, key secp256k1.Scalar) {
	base.CondNeg(value, s.nonceNegated^1)
	key = s.keyWeight(signer)
	key.CondNeg(&key, s.nonceNegated)
	return base, key
}

// satisfiesEquation is PartialSigVerifyInternal of BIP-327.
func (s *Session) satisfiesEquation(signer int, nonce *[2]secp256k1.Affine, value *secp256k1.Scalar) bool {
	s.reportEquation(signer, nonce, value)
	base, key := s.equation(signer, value)
	var sum secp256k1.Point
	sum.VarTimeMultiScalarMult(&base,
		[]secp256k1.Scalar{s.nonceCoefficient, key},
		[]secp256k1.Affine{nonce[1], s.key.group.points[signer]})
	return sum.VarTimeAddAffine(&sum, &nonce[0]).IsInfinity()
}

// satisfyEquations checks the equations of several signers in one sum. Each has a
// 128-bit weight that is fixed only after all inputs are, so errors cancel with
// negligible probability. partials and values have an entry for every signer.
func (s *Session) satisfyEquations(signers []int, partials []Partial, values []secp256k1.Scalar) bool {
	seed := s.batchSeed(partials)
	scalars := make([]secp256k1.Scalar, 0, 3*len(signers))
	points := make([]secp256k1.Affine, 0, 3*len(signers))
	var baseSum secp256k1.Scalar
	for _, signer := range signers {
		weight := batchWeight(&seed, signer)
		base, key := s.equation(signer, &values[signer])
		var second secp256k1.Scalar
		baseSum.Add(&baseSum, base.Mul(&base, &weight))
		nonce := s.noncePair(signer)
		scalars = append(scalars, weight, *second.Mul(&s.nonceCoefficient, &weight), *key.Mul(&key, &weight))
		points = append(points, nonce[0], nonce[1], s.key.group.points[signer])
	}
	var sum secp256k1.Point
	return sum.VarTimeMultiScalarMult(&baseSum, scalars, points).IsInfinity()
}

// batchSeed commits to every input of every equation: the list hash to the keys
// and their coefficients, b and e to the message and the tweaked key.
func (s *Session) batchSeed(partials []Partial) [32]byte {
	contributions := make([]byte, 0, len(partials)*(len(PublicNonce{})+len(Partial{})))
	for i := range partials {
		contributions = append(append(contributions, s.nonces[i][:]...), partials[i][:]...)
	}
	b, e := s.nonceCoefficient.Bytes(), s.challenge.Bytes()
	signs := []byte{byte(s.nonceNegated), byte(s.keyNegated)}
	return batchSeedHash.Sum(s.key.group.listHash[:], b[:], e[:], signs, contributions)
}

func batchWeight(seed *[32]byte, signer int) (weight secp256k1.Scalar) {
	var index [8]byte
	binary.BigEndian.PutUint64(index[:], uint64(signer))
	digest := batchWeightHash.Sum(seed[:], index[:])
	clear(digest[:16])
	weight.SetReducedBytes(&digest)
	return weight
}
