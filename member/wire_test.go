package member

import (
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/clock"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
	"github.com/tutti/tutti/member/internal/request"
	"github.com/tutti/tutti/member/internal/task"
)

// These restate what is sent and stored, so that a test can speak as a hostile member would.

const (
	kindOffer      = "offer"
	kindJoin       = "join"
	kindRejection  = "rejection"
	kindRoster     = "roster"
	kindApproval   = "approval"
	kindAttempt    = "attempt"
	kindDone       = "done"
	kindSuccession = "succession"

	stopDeclined = 1
	maxAttempts  = 32
)

type stop struct {
	_      struct{} `cbor:",toarray"`
	Reason uint
	Detail string
}

type attempt struct {
	_       struct{} `cbor:",toarray"`
	Number  int
	Signers []int
}

type announcement struct {
	_                struct{} `cbor:",toarray"`
	Fresh            [16]byte
	Created, Expires clock.Instant
	Payload          [32]byte
}

type epoch struct {
	_          struct{} `cbor:",toarray"`
	Roster     roster.Roster
	Number     uint64
	Transcript [32]byte
	PublicKey  []byte
}

func (e epoch) confirmation() []byte {
	return (&home.Key{Roster: e.Roster, Epoch: e.Number, Transcript: e.Transcript, PublicKey: e.PublicKey}).Confirmation()
}

type succession struct {
	_           struct{} `cbor:",toarray"`
	Next        epoch
	Secret      [16]byte
	Certificate [][]byte
}

type nonceRecord struct {
	Name    string          `cbor:"1,keyasint"`
	Saved   task.SavedState `cbor:"2,keyasint"`
	Expires int64           `cbor:"3,keyasint"`
}

// hello is the first letter of a signer who takes r for the request.
func hello(t testing.TB, m *Member, r *request.Request, channel *ceremony.Channel) ceremony.Letter {
	k, digest := keyOf(t, m), r.Digest()
	signer, err := m.home().NewSigner(k)
	must(t, err)
	w, err := signer.Prepare(r.Payload, nil)
	must(t, err)
	out, err := signer.Sign(home.Setting{Channel: channel, Terms: []ceremony.Term{
		{Name: "roster", Value: k.Roster.Digest()}, signer.EpochTerm(),
		{Name: "request", Value: digest[:]}, {Name: "derivation path", Value: wire.Marshal(r.Payload.Path)},
	}}, signer.Everyone(), w, nil).Start()
	must(t, err)
	letter, err := channel.Open(out[0])
	must(t, err)
	return letter
}
