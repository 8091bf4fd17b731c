package rounds

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/signature/bip340"
)

// fixedRun is always the same run: key generation at stage 0, and signing at 1 and 2.
func fixedRun(shares []*Share, stage uint8) (*lockstep.Run, ceremony.Protocol) {
	parties := []ceremony.Protocol{NewKeygen(2), NewKeygen(2)}
	if stage > 0 {
		parties = []ceremony.Protocol{NewSigning(shares[0], nil, message), NewSigning(shares[1], nil, message)}
	}
	return lockstep.Start([32]byte{}, rand.NewChaCha8([32]byte{}), parties...).Through(max(int(stage), 1)), parties[0]
}

func (s *Signing) check() error { return bip340.Verify(s.PublicKey(), message, s.Signature()) }

func FuzzMessages(f *testing.F) {
	shares := makeShares(f, 2)
	for stage := range uint8(3) {
		run, _ := fixedRun(shares, stage)
		f.Add(stage, run.Inboxes[0][1].Broadcast)
	}
	f.Fuzz(func(t *testing.T, stage uint8, data []byte) {
		run, victim := fixedRun(shares, stage%3)
		honest := bytes.Equal(run.Inboxes[0][1].Broadcast, data)
		run.Inboxes[0][1].Broadcast = data
		_ = run.Finish()
		err := run.Errs[0]
		keygen, makesKey := victim.(*Keygen)
		switch {
		case makesKey && err == nil:
			_, err = ParseShare(keygen.Share().MarshalSecret())
		case errors.Is(err, errDuplicateKey):
			return
		case honest && err == nil:
			err = victim.(*Signing).check()
		case !honest:
			err = adversary.Names(err, 1)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzResume(f *testing.F) {
	shares := makeShares(f, 2)
	for round := range uint8(2) {
		_, victim := fixedRun(shares, round+1)
		state, _ := victim.(*Signing).Suspend(custody.Grant())
		f.Add(round, state)
	}
	f.Fuzz(func(t *testing.T, round uint8, state []byte) {
		run, protocol := fixedRun(shares, round%2+1)
		victim := protocol.(*Signing)
		*victim = *NewSigning(shares[0], nil, message)
		if victim.Resume(custody.Grant(), state) == nil && run.Finish() == nil {
			if err := victim.check(); err != nil {
				t.Fatal(err)
			}
		}
	})
}
