package statement

import "github.com/tutti/tutti/service/internal/refusal"

// A Waiver says that its signer has contributed to none of a request's attempts up to
// the one numbered Through, and never will. With a Denial, it will join no later one either.
type Waiver struct {
	_                struct{} `cbor:",toarray"`
	Request, Content [32]byte
	Through          uint32
	Denial           *refusal.Denial
}

// Kind implements [Body].
func (Waiver) Kind() string { return "waiver" }

// An Answer is an approver's decision on all of a request's content, as decoded for one public key.
type Answer struct {
	_                struct{} `cbor:",toarray"`
	Request, Content [32]byte
	PublicKey        []byte
	Approves         bool
	// Expires is in Unix seconds, so that no answer outlasts the memory of its id.
	Expires int64
}

// Kind implements [Body].
func (Answer) Kind() string { return "answer" }

// A Candidacy says that its signer wants to vote in a roster's log with one ledger.
// After is the number of the charter that it has caught up with.
type Candidacy struct {
	_      struct{} `cbor:",toarray"`
	Roster [32]byte
	Ledger [16]byte
	After  uint64
}

// Kind implements [Body].
func (Candidacy) Kind() string { return "candidacy" }
