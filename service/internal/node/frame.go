package node

import "github.com/tutti/tutti/service/internal/ledger"

const frameVersion = 1

type kind uint8

const (
	kindPing   kind = iota + 1
	kindSpends      // Spends, from After to Through
	kindResend      // those past After
	// The rest is about one Request.
	kindPropose  // Call; with a Denial, the leader's veto
	kindVote     // Vote, and anything accepted before
	kindLead     // asks a signer to lead, since the sender cannot sign
	kindStart    // Ballot, Signers, Shares, Presignature and the first Envelopes
	kindPromise  // the first Envelopes, or else what was accepted before
	kindRun      // Envelopes
	kindAbort    // Detail, and any higher ballot in Accepted
	kindAccept   // Signatures from an earlier attempt
	kindAccepted // they are on the sender's disk
	kindChosen   // Signatures
	// For these, Request names the run.
	kindPresign // Key, Path, Signers, Shares and the first Envelopes
	kindPresignRun
	kindPresignAbort
)

// A vote is a signer's judgement on a request. It binds nobody, unless it is voteDenied.
type vote uint8

const (
	voteYes      vote = iota + 1
	votePending       // on its operator
	voteDenied        // for good
	voteNotNow        // a Denial that may pass, such as a freeze
	voteUnable        // see Detail
	voteConflict      // it knows the id with other content
)

// A frame is a message between two nodes.
type frame struct {
	Kind kind `cbor:"1,keyasint"`
	// Ledger and Last tell the receiver whether it has all of the sender's spends.
	Ledger [16]byte `cbor:"2,keyasint"`
	Last   uint64   `cbor:"3,keyasint,omitempty"`

	Request []byte `cbor:"4,keyasint,omitempty"`
	Content []byte `cbor:"5,keyasint,omitempty"`
	// Ballot numbers an attempt, or a poll.
	Ballot uint64 `cbor:"6,keyasint,omitempty"`

	Call   *ledger.Call   `cbor:"7,keyasint,omitempty"`
	Vote   vote           `cbor:"8,keyasint,omitempty"`
	Denial *ledger.Denial `cbor:"9,keyasint,omitempty"`
	Detail string         `cbor:"10,keyasint,omitempty"`

	Shares       []byte   `cbor:"11,keyasint,omitempty"`
	Signers      []int    `cbor:"12,keyasint,omitempty"`
	Presignature []byte   `cbor:"13,keyasint,omitempty"`
	Envelopes    [][]byte `cbor:"14,keyasint,omitempty"`

	Accepted   uint64 `cbor:"15,keyasint,omitempty"`
	Signatures []byte `cbor:"16,keyasint,omitempty"`

	Spends  []ledger.Spend `cbor:"17,keyasint,omitempty"`
	After   uint64         `cbor:"18,keyasint,omitempty"`
	Through uint64         `cbor:"19,keyasint,omitempty"`

	Key  string   `cbor:"20,keyasint,omitempty"`
	Path []uint32 `cbor:"21,keyasint,omitempty"`

	// Helped says that the voter may have helped to sign the request.
	Helped bool `cbor:"22,keyasint,omitempty"`
}

// An arrival is a frame with its authenticated sender.
type arrival struct {
	frame
	from *peer
	// inStep means that all spends that the sender had made by then are counted here.
	inStep bool
	size   int
}

// mayWait is true for a frame that is small enough to keep until its run starts. An honest one has only a greeting.
func (a arrival) mayWait() bool { return a.size <= 16<<10 }
