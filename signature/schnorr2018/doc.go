// Package schnorr2018 implements the 2018 draft that preceded BIP-340, and the
// two aggregate signatures of the JavaScript library bip-schnorr 0.2.0. Keys
// have 33 bytes, messages 32 and signatures 64, and signatures equal that
// library's byte for byte.
//
// It exists for compatibility and teaching. Bitcoin does not accept these
// signatures: new work should use package bip340, or musig2 for groups.
//
// [NaiveAggregate] and [NonInteractiveMuSig] are UNSAFE with keys that protect
// anything. Both need every private key in one place, so they give a group none
// of the protection of a multi-signature. And they derive a key's nonce from the
// key and the message alone, exactly as [PrivateKey.Sign] does: signing one
// message with one key in two different ways repeats the nonce under another
// challenge, which can reveal the key.
//
// Public keys are parsed as the draft specifies. The library also takes any
// first byte other than 02 to mean 03; this package refuses such keys.
//
// Work on private keys and nonces takes constant time. This code has not been
// audited.
package schnorr2018

import "errors"

// The reasons for which a signature is invalid, in the order they are checked.
var (
	ErrPublicKeyLength = errors.New("schnorr2018: public key is not 33 bytes")
	ErrPublicKey       = errors.New("schnorr2018: public key is not a compressed point")
	ErrMessageLength   = errors.New("schnorr2018: message is not 32 bytes")
	ErrSignatureLength = errors.New("schnorr2018: signature is not 64 bytes")
	ErrRRange          = errors.New("schnorr2018: signature's r is not below the field size")
	ErrSRange          = errors.New("schnorr2018: signature's s is not below the group order")
	ErrRInfinite       = errors.New("schnorr2018: signature does not match: its nonce point is infinity")
	ErrMismatch        = errors.New("schnorr2018: signature does not match the key and message")
	ErrRNotSquare      = errors.New("schnorr2018: signature does not match: its nonce point's y is not a square")
)

// The reasons for which signing or making a key fails, besides [ErrMessageLength].
var (
	ErrPrivateKey = errors.New("schnorr2018: private key is not 32 bytes between 1 and the group order minus 1")
	ErrRandomness = errors.New("schnorr2018: cannot read randomness")
	errNoKeys     = errors.New("schnorr2018: there must be at least one private key")
	ErrKeysCancel = errors.New("schnorr2018: the keys add up to the point at infinity")
	ErrSelfCheck  = errors.New("schnorr2018: signing went wrong, so the signature was withheld")
)
