package statement

import (
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/service/internal/refusal"
)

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

// An Answer is an approver's decision on all of a request's content, as decoded for one key.
type Answer struct {
	_                struct{} `cbor:",toarray"`
	Request, Content [32]byte
	// Key is a [KeyDigest].
	Key      [32]byte
	Approves bool
	// Expires is in Unix seconds, so that no answer outlasts the memory of its id.
	Expires int64
}

// Kind implements [Body].
func (Answer) Kind() string { return "answer" }

// KeyDigest covers all of a key that decoding depends on, since a false chain code could make
// a payment look like change. It leaves out the wallets, which each reader knows for itself.
func KeyDigest(purpose payload.Purpose, key *payload.Key) [32]byte {
	items := [][]byte{[]byte(purpose), []byte(key.Algorithm), key.PublicKey, key.ChainCode[:]}
	return transcript.Sum("tutti/service/key", append(items, key.Participants...)...)
}

// A Visit authenticates one HTTP request of an approver. It decides nothing.
type Visit struct {
	_              struct{} `cbor:",toarray"`
	Method, Target string
	// Body is the SHA-256 of the request's.
	Body  [32]byte
	Nonce [16]byte
	// Expires is in Unix seconds.
	Expires int64
}

// Kind implements [Body].
func (Visit) Kind() string { return "visit" }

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
