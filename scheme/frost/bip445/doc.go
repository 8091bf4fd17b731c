// Package bip445 is FROST for BIP-340 signatures, as in version 0.8.0 of BIP 445.
//
// That BIP is a DRAFT. Its hashes have changed between versions and may change
// again, so that signers of different versions cannot sign together. Keys and
// finished signatures are not affected.
//
// It is a different protocol from RFC 9591, but is used as package frost is, and
// returns that package's errors. A commitment is the BIP's pubnonce, and a
// signature share its psig. This code has not been audited.
package bip445

import (
	"errors"

	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/scheme/frost/internal/core"
)

type (
	point  = k256.Point
	scalar = k256.Scalar
)

var group k256.Group

// Refusals that package frost does not have.
var (
	ErrPosition    = errors.New("bip445: holder i must have its share at i+1; reshare an imported key first")
	ErrTweak       = errors.New("bip445: invalid tweak")
	ErrTweakModes  = errors.New("bip445: there must be one mode per tweak")
	ErrInfiniteKey = errors.New("bip445: the tweaked key is the point at infinity")
)

// The values in a frost.ContributionError for which the coordinator is blamed.
const (
	ContributionAggregate core.Contribution = "aggregate commitment"
	ContributionOthers    core.Contribution = "aggregate of the other commitments"
)
