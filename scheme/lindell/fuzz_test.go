package lindell

import (
	"bytes"
	"testing"

	"github.com/tutti/tutti/internal/sim/adversary"
)

// FuzzOpening commits to the opening, without which it would not be read.
func FuzzOpening(f *testing.F) {
	r := recorded()
	f.Add(r.Inbox(helper, roundOpen)[owner].Broadcast)
	f.Fuzz(func(t *testing.T, data []byte) {
		victim, in := r.After(helper, roundOpen), r.Inbox(helper, roundOpen)
		honest := in[owner].Broadcast
		in[owner].Broadcast, inside(victim).state.Pending = data, commitment(r.Session(owner, roundCommit), data)
		_, err := r.Deliver(victim, helper, roundOpen, in)
		const salt = 32 // which the owner may choose
		sameNonce := len(data) == len(honest) && bytes.HasPrefix(data, honest[:len(honest)-salt])
		if sameNonce && err != nil || !sameNonce && adversary.Names(err, owner) != nil {
			t.Fatal(err)
		}
	})
}

func FuzzEncryptedShare(f *testing.F) {
	r := refreshed()
	f.Add(r.Inbox(helper, roundShare)[owner].Broadcast)
	f.Fuzz(func(t *testing.T, data []byte) {
		in := r.Inbox(helper, roundShare)
		honest := bytes.Equal(in[owner].Broadcast, data)
		in[owner].Broadcast = data
		run, err := r.Replay(helper, roundShare, in)
		if honest != (run.(*Setup).Signer(nil) != nil) || !honest && adversary.Names(err, owner) != nil {
			t.Fatal(err)
		}
	})
}
