// Package bip340 makes and checks the Schnorr signatures of BIP-340, which
// Bitcoin's Taproot uses: 32-byte public keys, 64-byte signatures, and messages
// of any length.
//
// Start with [GenerateKey] and [PrivateKey.Sign], and check with [Verify], whose
// error says why a signature is invalid. [VerifyBatch] reaches the same verdicts
// on many signatures at a fraction of the cost.
//
// Work on private keys and nonces takes constant time. This code has not been
// audited.
package bip340

import "errors"

// The reasons for which a signature is invalid, in the order they are checked.
var (
	ErrPublicKeyLength = errors.New("bip340: public key is not 32 bytes")
	ErrPublicKey       = errors.New("bip340: public key is not the x coordinate of a point")
	ErrSignatureLength = errors.New("bip340: signature is not 64 bytes")
	ErrRRange          = errors.New("bip340: signature's r is not below the field size")
	ErrSRange          = errors.New("bip340: signature's s is not below the group order")
	ErrRInfinite       = errors.New("bip340: signature does not match: its nonce point is infinity")
	ErrROdd            = errors.New("bip340: signature does not match: its nonce point has an odd y")
	ErrMismatch        = errors.New("bip340: signature does not match the key and message")
)

// The reasons for which signing or making a key fails.
var (
	ErrPrivateKey = errors.New("bip340: private key is not 32 bytes between 1 and the group order minus 1")
	ErrRandomness = errors.New("bip340: cannot read randomness")
	ErrSelfCheck  = errors.New("bip340: signing went wrong, so the signature was withheld")
)
