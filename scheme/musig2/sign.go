package musig2

import (
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/crypto/secnonce"
)

// Partial is the share of a signature that a signer sends in the second round.
type Partial [32]byte

// Sign makes this signer's partial signature, and verifies it before returning
// it. It spends nonce first, so that even a call that fails uses it up.
func (s *Session) Sign(nonce *SecretNonce, secret *SecretKey) (Partial, error) {
	return s.sign(nonce, secret, s)
}

// sign releases the partial, even to an observer, only if it is valid in checker.
func (s *Session) sign(nonce *SecretNonce, secret *SecretKey, checker *Session) (Partial, error) {
	handle := (*secnonce.Handle)(nonce)
	spent := secnonce.Spend(handle)
	if spent == nil {
		if !secnonce.Issued(handle) {
			return Partial{}, uninitialized("secret nonce")
		}
		return Partial{}, ErrNonceSpent
	}
	defer spent.Erase()

	if !s.initialized() {
		return Partial{}, uninitialized("session")
	}
	if !secret.initialized() {
		return Partial{}, uninitialized("secret key")
	}
	var k [2]secp256k1.Scalar
	defer clear(k[:])
	for half := range k {
		if k[half].SetCanonicalBytes(spent.Scalars[half][:]) != nil || k[half].IsZero() {
			return Partial{}, ErrNonceRange
		}
	}
	if spent.Signer != secret.public {
		return Partial{}, errNonceKeyMismatch
	}
	if spent.Points[0].IsInfinity() {
		spent.Points = noncePoints(&k)
	}
	signer, err := s.locate(secret.public, &spent.Points)
	if err != nil {
		return Partial{}, err
	}

	value := s.respond(signer, &k, secret)
	pair := &spent.Points
	if s.knowsNonces() {
		// The same points, but as every verifier of this session has them.
		pair = s.noncePair(signer)
	}
	if !checker.satisfiesEquation(signer, pair, &value) {
		return Partial{}, ErrSelfCheck
	}
	partial := Partial(value.Bytes())
	s.remember(signer, partial)
	s.reportSigning(signer, partial, spent, secret)
	return partial, nil
}

// locate returns the index of the signer with this key and nonce.
func (s *Session) locate(key PublicKey, nonce *[2]secp256k1.Affine) (int, error) {
	signer, ok := s.key.group.position[key]
	if !ok {
		return 0, ErrNotASigner
	}
	if s.knowsNonces() {
		if signer, ok = s.position[seat{key, encodePair(nonce)}]; !ok {
			return 0, ErrNonceNotInSession
		}
	}
	return signer, nil
}

// respond returns ±(k1 + b·k2) + e·a·g·gacc·d.
func (s *Session) respond(signer int, k *[2]secp256k1.Scalar, secret *SecretKey) (value secp256k1.Scalar) {
	value.Mul(&s.nonceCoefficient, &k[1])
	value.Add(&value, &k[0])
	value.CondNeg(&value, s.nonceNegated)
	d, weight := secret.scalar(), s.keyWeight(signer)
	value.Add(&value, d.Mul(&d, &weight))
	return value
}
