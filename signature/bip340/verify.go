package bip340

import (
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/internal/base/taghash"
)

var challengeTag = taghash.New("BIP0340/challenge")

// Challenge returns the scalar e that binds a signature's r to its key and
// message, for protocols that build a signature from parts. It panics if r or
// publicKey is nil, since no challenge would be safe to return.
func Challenge(r, publicKey *[32]byte, message []byte) (e secp256k1.Scalar) {
	digest := challengeTag.Sum(r[:], publicKey[:], message)
	e.SetReducedBytes(&digest)
	return e
}

// Verify returns nil if the signature is valid, and otherwise the reason why not.
func Verify(publicKey, message, signature []byte) error {
	var key PublicKey
	if err := key.parse(publicKey); err != nil {
		return err
	}
	return key.Verify(message, signature)
}

// Verify returns nil if the signature is valid, and otherwise the reason why not.
func (k *PublicKey) Verify(message, signature []byte) error {
	if k == nil || k.point.IsInfinity() {
		return ErrPublicKey
	}
	r, s, err := parseSignature(signature)
	if err != nil {
		return err
	}
	e := Challenge(&r, &k.x, message)
	var projective secp256k1.Point
	var noncePoint secp256k1.Affine
	noncePoint.VarTimeSetPoint(projective.VarTimeDoubleScalarBaseMult(&s, e.Neg(&e), &k.point))
	switch {
	case noncePoint.IsInfinity():
		return ErrRInfinite
	case noncePoint.OddY() == 1:
		return ErrROdd
	case noncePoint.X() != r:
		return ErrMismatch
	}
	return nil
}

func parseSignature(signature []byte) (r [32]byte, s secp256k1.Scalar, err error) {
	if len(signature) != 64 {
		return r, s, ErrSignatureLength
	}
	if r = [32]byte(signature); !secp256k1.IsFieldElement(&r) {
		return r, s, ErrRRange
	}
	if s.SetCanonicalBytes(signature[32:]) != nil {
		return r, s, ErrSRange
	}
	return r, s, nil
}
