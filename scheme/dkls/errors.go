package dkls

import (
	"errors"

	"github.com/tutti/tutti/scheme/internal/cosign"
)

// Why arguments are refused.
var (
	ErrShare   = cosign.ErrShare
	ErrSigners = cosign.ErrSigners
)

// Why a peer is banned.
var (
	ErrExtension      = errors.New("an OT extension failed its consistency check")
	ErrMultiplication = errors.New("a multiplication failed its consistency check")
	ErrOpening        = errors.New("a nonce differs from its commitment")
	ErrNonceProduct   = errors.New("a multiplication used another nonce than the committed one")
	ErrKeyProduct     = errors.New("a multiplication used another key share than the announced one")
	// ErrBanned ends the other runs with that peer.
	ErrBanned = errors.New("a signer is banned for failing an earlier check")
)

// Why a run ends otherwise. ErrKeySum and ErrSignature have a culprit only
// where there is a single peer.
var (
	ErrKeySum        = errors.New("the signers' key shares do not add up to the key")
	ErrOtherNonce    = errors.New("a partial signature is for another nonce")
	ErrSignature     = cosign.ErrSignature
	ErrLinkDestroyed = errors.New("the signer has dropped its links")
)
