package core

import (
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/secnonce"
)

// A Session contains the factors of the equation that each signature share z meets:
//
//	z·G = ±(hiding + Binding·binding) + Challenge·λ·(public share)
type Session[P curve.Point[P, S], S curve.Scalar[S]] struct {
	Quorum *Quorum[P, S]
	// Commitments is nil where only their sum is known.
	Commitments  [][2]P
	Binding      []S
	NegateNonces bool
	// Challenge includes the sign of the key.
	Challenge S
}

// Sign spends the nonce before it looks at anything else, and returns a
// signature share only if it verifies. s and signer may be nil.
func (s *Session[P, S]) Sign(cell *secnonce.Cell[Nonce[P, S]], signer *Signer[P, S]) ([]byte, error) {
	nonce, err := Spend(cell)
	if err != nil {
		return nil, err
	}
	defer nonce.Erase()
	if s == nil || s.Quorum == nil || signer == nil || signer.Secret == nil {
		return nil, fmt.Errorf("%w: session or signer", ErrUninitialized)
	}
	place, err := s.Quorum.locate(signer)
	if err != nil {
		return nil, err
	}
	pair := nonce.points
	if s.Commitments != nil {
		if pair = s.Commitments[place]; !pair[0].Equal(nonce.points[0]) || !pair[1].Equal(nonce.points[1]) {
			return nil, ErrOwnCommitment
		}
	}
	z := nonce.scalars[0].Add(nonce.scalars[1].Mul(s.Binding[place]))
	if s.NegateNonces {
		z = z.Neg()
	}
	z = z.Add(s.keyWeight(place).Mul(signer.Secret()))
	if !s.satisfiesEquation(place, pair, z) {
		return nil, ErrSelfCheck
	}
	return z.Bytes(), nil
}

func (s *Session[P, S]) keyWeight(place int) S { return s.Challenge.Mul(s.Quorum.weights[place]) }

func (s *Session[P, S]) satisfiesEquation(place int, commitment [2]P, z S) bool {
	base, key := z, s.keyWeight(place).Neg()
	if s.NegateNonces {
		base, key = base.Neg(), key.Neg()
	}
	factors, points := []S{key, s.Binding[place].Neg()}, []P{s.Quorum.Shares[place], commitment[1]}
	return s.Quorum.Group.VarTimeMultiMul(base, factors, points).Equal(commitment[0])
}

// fault checks a signature share as far as the session's knowledge allows.
func (s *Session[P, S]) fault(place int, encoded []byte) error {
	z, err := s.Quorum.Group.ParseScalar(encoded)
	if err == nil && s.Commitments != nil && !s.satisfiesEquation(place, s.Commitments[place], z) {
		return ErrShareMismatch
	}
	return err
}

// VerifyShare checks the signature share of the signer at a place in the quorum.
func (s *Session[P, S]) VerifyShare(place int, encoded []byte) error {
	switch {
	case s == nil || s.Commitments == nil:
		return fmt.Errorf("%w: the session does not know each signer's commitment", ErrUninitialized)
	case place < 0 || place >= len(s.Commitments):
		return fmt.Errorf("%w: %d, of %d signers", ErrSignerRange, place, len(s.Commitments))
	}
	if err := s.fault(place, encoded); err != nil {
		return &ContributionError{[]int{place}, SignatureShare, err}
	}
	return nil
}

// Aggregate passes the sum of the signature shares to finish, which must encode
// and verify the signature. Only if that fails are the shares checked singly.
func (s *Session[P, S]) Aggregate(shares [][]byte, finish func(sum S) ([]byte, error)) ([]byte, error) {
	if s == nil || s.Quorum == nil {
		return nil, fmt.Errorf("%w: session", ErrUninitialized)
	}
	if len(shares) != len(s.Binding) {
		return nil, fmt.Errorf("%w: %d signature shares for %d signers", ErrCount, len(shares), len(s.Binding))
	}
	var sum S
	decoded := true
	for _, encoded := range shares {
		z, err := s.Quorum.Group.ParseScalar(encoded)
		sum, decoded = sum.Add(z), decoded && err == nil
	}
	if decoded {
		if signature, err := finish(sum); err == nil {
			return signature, nil
		}
	}
	if err := blame(SignatureShare, len(shares), func(place int) error { return s.fault(place, shares[place]) }); err != nil {
		return nil, err
	}
	return nil, ErrInvalidSignature
}
