// Package baseot makes the random oblivious transfers that seed an OT extension.
// The sender ends with two keys for each slot, and the receiver with one of the
// two, by a choice bit that the sender does not learn.
//
// The protocol is that of McQuoid, Rosulek and Roy, "Batching Base Oblivious
// Transfers" (ePrint 2021/682), with the programmable-once public function (POPF)
// of Masny and Rindal, on secp256k1 whatever curve the extension serves:
//
//	sender:    sends A = a*G
//	receiver:  sends for each slot a POPF whose branch c evaluates to b*G
//	sender:    key j hashes a times the value of branch j, for both j
//	receiver:  its key hashes b*A
//
// Neither message depends on the other, so they may cross. The security is
// endemic: a cheater may influence its own keys, but learns neither the choice
// bits nor the keys not chosen. Nothing here confirms the keys, so an altered
// message that still parses only leaves the two sides with unrelated ones.
//
// Both sides pass one context, which must be a hash of the session id and the
// ordered pair of parties. No branch or memory address depends on a secret,
// the choice bits included. This code has not been audited.
package baseot

import "errors"

const (
	// Count is the number of transfers in a batch.
	Count = 128

	// SenderMessageSize is one compressed point.
	SenderMessageSize = pointSize
	// ReceiverMessageSize is two compressed points for each slot in turn.
	ReceiverMessageSize = Count * 2 * pointSize
)

// The peer's faults.
var (
	ErrLength   = errors.New("baseot: message has the wrong length")
	ErrPoint    = errors.New("baseot: message contains an invalid point")
	ErrIdentity = errors.New("baseot: message contains or yields the identity")
)

// ErrSpent is the caller's mistake of using a state that is finished or erased.
var ErrSpent = errors.New("baseot: state is spent")
