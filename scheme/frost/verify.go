package frost

import (
	"fmt"

	"github.com/tutti/tutti/curve"
)

// Verify returns nil for a valid signature, and otherwise an error that wraps
// [ErrInvalidSignature]. The Edwards suites check the equation with the
// cofactor. The key must be in the prime-order subgroup in every suite.
func (s *Suite[P, S]) Verify(publicKey, message, signature []byte) error {
	key, err := s.group.ParsePoint(publicKey)
	if err != nil {
		return fmt.Errorf("%w: public key: %w", ErrInvalidSignature, err)
	}
	return s.verify(key, publicKey, message, signature)
}

func (s *Suite[P, S]) verify(key P, encodedKey, message, signature []byte) error {
	g := s.group
	if len(signature) != g.PointSize()+g.ScalarSize() {
		return fmt.Errorf("%w: %w", ErrInvalidSignature, curve.ErrLength)
	}
	encodedR := signature[:g.PointSize()]
	r, err := s.parseTimesCofactor(encodedR)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidSignature, err)
	}
	z, err := g.ParseScalar(signature[g.PointSize():])
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidSignature, err)
	}
	c, h := s.challenge(encodedR, encodedKey, message), g.NewScalar(s.cofactor)
	if !g.VarTimeMultiMul(z.Mul(h), []S{c.Mul(h).Neg()}, []P{key}).Equal(r) {
		return ErrInvalidSignature
	}
	return nil
}

// challenge is compute_challenge (section 4.6).
func (s *Suite[P, S]) challenge(r, key, message []byte) S {
	return s.hashToScalar(s.challengeDomain, r, key, message)
}
