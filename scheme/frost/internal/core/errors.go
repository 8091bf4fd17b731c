// Package core is the algebra that RFC 9591 and BIP 445 have in common. What they
// hash, and how they fix signs, stays in their own packages.
package core

import (
	"cmp"
	"errors"
	"fmt"
)

// Package frost exports and explains these.
var (
	ErrUninitialized    = errors.New("frost: nil or zero value")
	ErrCurve            = errors.New("frost: the key is on another curve than the suite")
	ErrThreshold        = errors.New("frost: need 1 <= threshold <= holders <= 128")
	ErrSignerCount      = errors.New("frost: there are fewer signers than the threshold, or more than holders")
	ErrSignerRange      = errors.New("frost: a signer's identifier is out of range")
	ErrDuplicateSigner  = errors.New("frost: a signer is listed twice")
	ErrUnsorted         = errors.New("frost: the signers are not in ascending order")
	ErrPublicShare      = errors.New("frost: a public share is not a valid point")
	ErrKeyMismatch      = errors.New("frost: the public shares do not interpolate to the key")
	ErrSecretRange      = errors.New("frost: the secret share is zero or not below the group order")
	ErrNotASigner       = errors.New("frost: own identifier is not among the signers")
	ErrWrongShare       = errors.New("frost: own public share is not the one listed for this signer")
	ErrCount            = errors.New("frost: there must be one contribution per signer")
	ErrRandomness       = errors.New("frost: cannot read randomness")
	ErrNonceSpent       = errors.New("frost: the nonce was already used; start again with new commitments")
	ErrNonceRange       = errors.New("frost: the nonce is zero or not below the group order")
	ErrOwnCommitment    = errors.New("frost: the session does not have this signer's commitment in this signer's place")
	ErrSelfCheck        = errors.New("frost: own signature share does not verify")
	ErrInvalidSignature = errors.New("frost: the signature does not verify")
	ErrShareMismatch    = errors.New("does not match the signer's public share and commitment for this message")
)

// A Contribution is a kind of value that another party supplies.
type Contribution string

// The contributions of both protocols.
const (
	Commitment     Contribution = "commitment"
	SignatureShare Contribution = "signature share"
)

// A ContributionError says who supplied an invalid value.
type ContributionError struct {
	// Signers lists the culprits' places in the quorum, ascending from 0. It is
	// empty when the fault is the coordinator's.
	Signers      []int
	Contribution Contribution
	// Err is the cause of the first culprit's fault.
	Err error
}

func (e *ContributionError) Error() string {
	culprits := "the coordinator"
	if len(e.Signers) > 0 {
		culprits = fmt.Sprint("signers ", e.Signers)
	}
	return fmt.Sprintf("frost: invalid %s from %s: %v", e.Contribution, culprits, e.Err)
}

func (e *ContributionError) Unwrap() error { return e.Err }

// blame asks about every signer, and returns nil if none is at fault.
func blame(contribution Contribution, signers int, fault func(signer int) error) error {
	failure := &ContributionError{Contribution: contribution}
	for signer := range signers {
		if err := fault(signer); err != nil {
			failure.Signers, failure.Err = append(failure.Signers, signer), cmp.Or(failure.Err, err)
		}
	}
	if failure.Err == nil {
		return nil
	}
	return failure
}
