package musig2

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Mistakes of the caller. They blame no other party.
var (
	ErrUninitialized     = errors.New("musig2: nil or zero value")
	errNoSigners         = errors.New("musig2: there must be at least one signer")
	errCount             = errors.New("musig2: there must be one contribution per signer")
	ErrLength            = errors.New("musig2: wrong length")
	errSignerIndex       = errors.New("musig2: no signer has this index")
	ErrRandomness        = errors.New("musig2: cannot read randomness")
	ErrSecretKeyRange    = errors.New("musig2: secret key is zero or not below the group order")
	ErrTweakRange        = errors.New("musig2: tweak is not below the group order")
	ErrInfiniteKey       = errors.New("musig2: aggregate key is the point at infinity")
	ErrNonceSpent        = errors.New("musig2: secret nonce was already used; start again with new nonces")
	ErrNonceRange        = errors.New("musig2: secret nonce is zero or not below the group order")
	errNonceKeyMismatch  = errors.New("musig2: the nonce and the secret key belong to different signers")
	ErrNotASigner        = errors.New("musig2: the signer's key is not among the aggregated keys")
	ErrNonceNotInSession = errors.New("musig2: the session does not have this signer's nonce at this signer's position")
	errNoncesUnknown     = errors.New("musig2: a session made from an aggregate nonce cannot verify single partials")
)

// Failures of a final check, for which nobody can be named.
var (
	// ErrSelfCheck means that the signer's own computation went wrong.
	ErrSelfCheck = errors.New("musig2: own partial signature does not verify")
	// ErrInvalidSignature means that the partials do not add up to a signature.
	ErrInvalidSignature = errors.New("musig2: aggregate signature does not verify")
)

// Causes of a [ContributionError] about partials. Those about keys and nonces
// are the decoding errors of package secp256k1.
var (
	ErrPartialRange    = errors.New("not below the group order")
	ErrPartialMismatch = errors.New("does not match the signer's key and nonce for this message")
)

// Contribution is a kind of value that another party supplies.
type Contribution string

// The contributions of BIP-327.
const (
	ContributionPublicKey      Contribution = "public key"
	ContributionPublicNonce    Contribution = "public nonce"
	ContributionAggregateNonce Contribution = "aggregate nonce"
	ContributionOtherNonces    Contribution = "aggregate of the other nonces"
	ContributionPartial        Contribution = "partial signature"
)

// ContributionError says who supplied an invalid value.
type ContributionError struct {
	// Signers lists every culprit once, in ascending order from 0. It is empty
	// when the fault is the nonce aggregator's.
	Signers      []int
	Contribution Contribution
	// Err wraps each distinct cause.
	Err error
}

func (e *ContributionError) Error() string {
	indices := make([]string, len(e.Signers))
	for i, signer := range e.Signers {
		indices[i] = strconv.Itoa(signer)
	}
	culprits := "the aggregator"
	if len(indices) == 1 {
		culprits = "signer " + indices[0]
	} else if len(indices) > 1 {
		culprits = "signers " + strings.Join(indices, ", ")
	}
	return fmt.Sprintf("musig2: invalid %s from %s: %v", e.Contribution, culprits, e.Err)
}

func (e *ContributionError) Unwrap() error { return e.Err }

// blame turns faults, which has perSigner entries for each signer, into one
// error. It returns nil if all are nil.
func blame(contribution Contribution, faults []error, perSigner int) error {
	var signers []int
	var causes error
	for i, fault := range faults {
		if fault == nil {
			continue
		}
		signers = append(signers, i/perSigner)
		if causes == nil {
			causes = fault
		} else if !errors.Is(causes, fault) {
			causes = fmt.Errorf("%w; %w", causes, fault)
		}
	}
	if causes == nil {
		return nil
	}
	return &ContributionError{Signers: slices.Compact(signers), Contribution: contribution, Err: causes}
}

func uninitialized(what string) error { return fmt.Errorf("%w: %s", ErrUninitialized, what) }

func wrongCount(what string, got, signers int) error {
	return fmt.Errorf("%w: got %d %s for %d signers", errCount, got, what, signers)
}
