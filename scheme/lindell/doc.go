// Package lindell is two-party ECDSA by Lindell17, on secp256k1 and P-256, for a
// 2-of-2 [share.Share]. Holder 0 owns a Paillier key and decrypts. Holder 1
// computes on a ciphertext, and proves that it did so honestly.
//
// Both first run a [Setup], which gives each a [Signer]. New shares, such as
// those of a refresh, need a new one. Each signature is then a [Signing]. Both
// run under package ceremony.
//
// That proof is what keeps a cheating holder 1 from learning a bit of the other's
// share with every failed signature. Should one fail all the same, the key locks:
// see [Guard].
//
// docs/internals/lindell17.md states the protocol as built. This code has not been audited.
package lindell

import (
	"errors"

	"github.com/tutti/tutti/scheme/internal/moduli"
)

// ErrLocked ends every run once a decrypted signature has failed.
var ErrLocked = errors.New("an earlier signature failed after it was decrypted")

// Why arguments are refused.
var (
	errPair       = errors.New("this scheme is for two holders who both sign")
	ErrOtherShare = moduli.ErrOtherShare
	errNoSetup    = errors.New("a signer comes from a finished setup")
)

// Why the other holder is blamed.
var (
	errEncryptedShare = errors.New("the proof of the encrypted share fails")
	errOpening        = errors.New("a nonce differs from its commitment")
	errNonce          = errors.New("the proof of a nonce fails")
	errCiphertext     = errors.New("the proof of the encrypted signature fails")
)

var (
	errPlace      = errors.New("the parties' indices differ from their places among the holders")
	errDegenerate = errors.New("the nonces give one that cannot sign")
)
