package bip340

import (
	"fmt"
	"io"

	"github.com/tutti/tutti/curve/secp256k1"
)

// A PublicKey is a validated x-only key. Parsing costs a tenth of a
// verification, so keep a key that is used often. A nil or zero key accepts no
// signature.
type PublicKey struct {
	x     [32]byte
	point secp256k1.Affine
}

// ParsePublicKey decodes 32 bytes. It fails with [ErrPublicKeyLength], or with
// [ErrPublicKey] wrapped around the curve's reason.
func ParsePublicKey(encoded []byte) (*PublicKey, error) {
	key := new(PublicKey)
	if err := key.parse(encoded); err != nil {
		return nil, err
	}
	return key, nil
}

func (k *PublicKey) parse(encoded []byte) error {
	if len(encoded) != len(k.x) {
		return ErrPublicKeyLength
	}
	if err := k.point.SetXOnly(encoded); err != nil {
		return fmt.Errorf("%w (%w)", ErrPublicKey, err)
	}
	k.x = [32]byte(encoded)
	return nil
}

// Bytes returns the key's encoding, or zeros for a nil or zero key.
func (k *PublicKey) Bytes() [32]byte {
	if k == nil {
		return [32]byte{}
	}
	return k.x
}

// A PrivateKey signs. It is safe for concurrent use, and prints as a
// placeholder. A nil or zero key refuses to sign.
type PrivateKey struct {
	// secret is a closure because reflection cannot look inside one: the key
	// stays hidden even where fmt bypasses Format, as in an unexported field.
	secret func() secp256k1.Scalar
	// oddY is set if the secret must be negated to match the public key.
	oddY   secp256k1.Choice
	public PublicKey
}

// GenerateKey makes a key from rand, which is normally crypto/rand.Reader.
func GenerateKey(rand io.Reader) (*PrivateKey, error) {
	secret, err := secp256k1.RandomScalar(rand)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrRandomness, err)
	}
	return newPrivateKey(secret), nil
}

// NewPrivateKey decodes 32 big-endian bytes, or fails with [ErrPrivateKey].
func NewPrivateKey(secret []byte) (*PrivateKey, error) {
	var d secp256k1.Scalar
	if d.SetCanonicalBytes(secret) != nil || d.IsZero() {
		return nil, ErrPrivateKey
	}
	return newPrivateKey(d), nil
}

func newPrivateKey(secret secp256k1.Scalar) *PrivateKey {
	key := &PrivateKey{secret: func() secp256k1.Scalar { return secret }}
	var p secp256k1.Point
	point := key.public.point.SetPoint(p.ScalarBaseMult(&secret))
	key.public.x, key.oddY = point.X(), point.OddY()
	point.CondNeg(point, key.oddY)
	return key
}

func (k *PrivateKey) initialized() bool { return k != nil && k.secret != nil }

// Bytes returns the secret, as [NewPrivateKey] takes it, or zeros for a nil or
// zero key.
func (k *PrivateKey) Bytes() [32]byte {
	if !k.initialized() {
		return [32]byte{}
	}
	secret := k.secret()
	return secret.Bytes()
}

// Public returns the matching public key, which is zero for a nil or zero key.
func (k *PrivateKey) Public() *PublicKey {
	if k == nil {
		return new(PublicKey)
	}
	public := k.public
	return &public
}

// Format prints a placeholder, whatever the verb.
func (PrivateKey) Format(f fmt.State, _ rune) { fmt.Fprint(f, "bip340.PrivateKey(hidden)") }
