package dkls

import "errors"

// ErrBanned ends the other runs with a peer that has failed a check.
var ErrBanned = errors.New("a signer is banned for failing an earlier check")

// Why a peer is banned.
var (
	errExtension      = errors.New("an OT extension failed its consistency check")
	errMultiplication = errors.New("a multiplication failed its consistency check")
	errOpening        = errors.New("a nonce differs from its commitment")
	errNonceProduct   = errors.New("a multiplication used another nonce than the committed one")
	errKeyProduct     = errors.New("a multiplication used another key share than the announced one")
)

// Why a run ends otherwise. errKeySum and cosign.ErrSignature have a culprit only
// where there is a single peer.
var (
	errKeySum        = errors.New("the signers' key shares do not add up to the key")
	errOtherNonce    = errors.New("a partial signature is for another nonce")
	errLinkDestroyed = errors.New("the signer has dropped its links")
)
