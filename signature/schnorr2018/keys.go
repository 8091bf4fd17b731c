package schnorr2018

import (
	"fmt"
	"io"

	"github.com/tutti/tutti/curve/secp256k1"
)

// A PublicKey is a validated point. A nil or zero key accepts no signature.
type PublicKey struct{ point secp256k1.Affine }

// parsePublicKey decodes a compressed point. It fails with [ErrPublicKeyLength],
// or with [ErrPublicKey] wrapped around the curve's reason.
func parsePublicKey(encoded []byte) (*PublicKey, error) {
	if len(encoded) != 33 {
		return nil, ErrPublicKeyLength
	}
	var point secp256k1.Affine
	if err := point.SetCompressed(encoded); err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrPublicKey, err)
	}
	return &PublicKey{point}, nil
}

// Bytes returns the compressed point, or zeros for a nil or zero key.
func (k *PublicKey) Bytes() [33]byte {
	if k == nil {
		return [33]byte{}
	}
	return k.point.Compressed()
}

// A PrivateKey is safe for concurrent use and prints as a placeholder. A nil or
// zero key refuses to sign.
type PrivateKey struct {
	// A function is opaque even where fmt prints by reflection.
	scalar func() secp256k1.Scalar
	public PublicKey
}

// GenerateKey draws a key from rand, which should be [crypto/rand.Reader].
func GenerateKey(rand io.Reader) (*PrivateKey, error) {
	d, err := secp256k1.RandomScalar(rand)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRandomness, err)
	}
	encoded := d.Bytes()
	return NewPrivateKey(encoded[:])
}

// NewPrivateKey decodes 32 big-endian bytes, or fails with [ErrPrivateKey].
func NewPrivateKey(secret []byte) (*PrivateKey, error) {
	d := new(secp256k1.Scalar)
	if d.SetCanonicalBytes(secret) != nil || d.IsZero() {
		return nil, ErrPrivateKey
	}
	key := &PrivateKey{scalar: func() secp256k1.Scalar { return *d }}
	key.public.point.SetPoint(new(secp256k1.Point).ScalarBaseMult(d))
	return key, nil
}

func (k *PrivateKey) initialized() bool { return k != nil && k.scalar != nil }

// Bytes returns the secret, as [NewPrivateKey] takes it, or zeros for a nil or
// zero key.
func (k *PrivateKey) Bytes() (secret [32]byte) {
	if k.initialized() {
		d := k.scalar()
		secret = d.Bytes()
	}
	return secret
}

// Public returns the matching public key, which is zero for a nil or zero key.
func (k *PrivateKey) Public() *PublicKey {
	if k == nil {
		return new(PublicKey)
	}
	return &PublicKey{k.public.point}
}

// Format prints a placeholder, whatever the verb.
func (PrivateKey) Format(f fmt.State, _ rune) { fmt.Fprint(f, "schnorr2018.PrivateKey(hidden)") }
