package frost

import (
	"github.com/tutti/tutti/scheme/frost/internal/core"
)

// Refusals that blame no other party, here and in package bip445.
var (
	ErrUninitialized    = core.ErrUninitialized    // a nil or zero argument
	ErrCurve            = core.ErrCurve            // the key is on another curve than the suite
	ErrThreshold        = core.ErrThreshold        // not 1 <= threshold <= holders <= 128
	ErrSignerCount      = core.ErrSignerCount      // not threshold <= signers <= holders
	ErrSignerRange      = core.ErrSignerRange      // an identifier that no holder can have
	ErrDuplicateSigner  = core.ErrDuplicateSigner  // a signer is listed twice
	ErrUnsorted         = core.ErrUnsorted         // signers are not in ascending order
	ErrPublicShare      = core.ErrPublicShare      // a public share is no valid point
	ErrKeyMismatch      = core.ErrKeyMismatch      // public shares do not interpolate to the key
	ErrSecretRange      = core.ErrSecretRange      // a secret share is zero or too large
	ErrNotASigner       = core.ErrNotASigner       // the signer is outside the quorum
	ErrWrongShare       = core.ErrWrongShare       // the quorum has another public share for the signer
	ErrCount            = core.ErrCount            // not one contribution per signer
	ErrRandomness       = core.ErrRandomness       // the source failed or is stuck
	ErrNonceSpent       = core.ErrNonceSpent       // a second attempt to sign with one nonce
	ErrNonceRange       = core.ErrNonceRange       // a nonce is zero or too large
	ErrOwnCommitment    = core.ErrOwnCommitment    // the signer's commitment is missing or changed
	ErrSelfCheck        = core.ErrSelfCheck        // the signer's own computation went wrong
	ErrInvalidSignature = core.ErrInvalidSignature // a signature does not verify
)

// A ContributionError says who supplied an invalid value. Its field Signers
// contains the culprits' places in the quorum, and is empty if the fault is the
// coordinator's. Its field Contribution names the kind of value. It wraps
// [ErrShareMismatch] or a decoding error of package curve.
type ContributionError = core.ContributionError

// A Contribution is a kind of value that another party supplies.
type Contribution = core.Contribution

// The kinds of value in a [ContributionError].
const (
	ContributionCommitment     Contribution = core.Commitment
	ContributionSignatureShare Contribution = core.SignatureShare
)

// ErrShareMismatch means that a signature share fails its signer's equation.
var ErrShareMismatch = core.ErrShareMismatch
