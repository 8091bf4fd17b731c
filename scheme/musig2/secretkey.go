package musig2

import (
	"fmt"
	"io"

	"github.com/tutti/tutti/curve/secp256k1"
)

// PublicKey is a point in compressed form. [AggregateKeys] validates it.
type PublicKey [33]byte

// SecretKey is one signer's key. It prints as a placeholder.
type SecretKey struct {
	// A function is opaque even where fmt prints by reflection.
	scalar func() secp256k1.Scalar
	public PublicKey
}

// GenerateKey draws a key from rand, which should be [crypto/rand.Reader].
func GenerateKey(rand io.Reader) (*SecretKey, error) {
	if rand == nil {
		return nil, uninitialized("source of randomness")
	}
	d, err := secp256k1.RandomScalar(rand)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRandomness, err)
	}
	return newSecretKey(d), nil
}

// NewSecretKey reads a key from 32 big-endian bytes.
func NewSecretKey(secret []byte) (*SecretKey, error) {
	if len(secret) != 32 {
		return nil, fmt.Errorf("%w: a secret key has 32 bytes, not %d", ErrLength, len(secret))
	}
	var d secp256k1.Scalar
	if d.SetCanonicalBytes(secret) != nil || d.IsZero() {
		return nil, ErrSecretKeyRange
	}
	return newSecretKey(d), nil
}

func newSecretKey(d secp256k1.Scalar) *SecretKey {
	var point secp256k1.Point
	var public secp256k1.Affine
	public.SetPoint(point.ScalarBaseMult(&d))
	return &SecretKey{scalar: func() secp256k1.Scalar { return d }, public: public.Compressed()}
}

func (k *SecretKey) initialized() bool { return k != nil && k.scalar != nil }

// Bytes returns the secret, or zeros for a nil or zero key.
func (k *SecretKey) Bytes() [32]byte {
	if !k.initialized() {
		return [32]byte{}
	}
	d := k.scalar()
	return d.Bytes()
}

// PublicKey returns the key to give to the other signers (IndividualPubkey in
// BIP-327), or zeros for a nil or zero key.
func (k *SecretKey) PublicKey() PublicKey {
	if !k.initialized() {
		return PublicKey{}
	}
	return k.public
}

// Format prints a placeholder under every verb.
func (SecretKey) Format(f fmt.State, _ rune) { fmt.Fprint(f, "[secret key]") }
