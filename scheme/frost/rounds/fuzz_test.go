package rounds

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/frost/internal/frosttest"
	"github.com/tutti/tutti/share"
)

// A fixedPair repeats one run of two signers, so that the seeds are its honest messages.
type fixedPair struct {
	suite  Suite
	shares []*share.Share
}

func fixedPairs() (pairs []fixedPair) {
	for _, suite := range Suites() {
		secret := make([]byte, len(frosttest.Scalar(suite.Curve())))
		secret[9] = 1
		whole := frosttest.Must(share.FromSecret(suite.Curve(), secret, [32]byte{}))
		pairs = append(pairs, fixedPair{suite, frosttest.Must(share.Deal(rand.NewChaCha8([32]byte{}), whole, 2, 2))})
	}
	return pairs
}

func (p fixedPair) side(holder int) *Signing {
	return NewSigning(p.suite, p.shares[holder], []int{0, 1}, nil, message)
}

func (p fixedPair) through(round uint8) (*lockstep.Run, *Signing) {
	victim := p.side(0)
	return lockstep.Start([32]byte{}, rand.NewChaCha8([32]byte{}), victim, p.side(1)).Through(int(round%2) + 1), victim
}

func FuzzMessages(f *testing.F) {
	pairs := fixedPairs()
	for i := range uint8(2 * len(pairs)) {
		run, _ := pairs[i/2].through(i)
		f.Add(i, run.Inboxes[0][1].Broadcast)
	}
	f.Fuzz(func(t *testing.T, index uint8, data []byte) {
		pair := pairs[int(index/2)%len(pairs)]
		run, victim := pair.through(index)
		honest := bytes.Equal(run.Inboxes[0][1].Broadcast, data)
		run.Inboxes[0][1].Broadcast = data
		_ = run.Finish()
		var err error
		if honest {
			err = judge(pair.suite, pair.shares[0].Public().Key(), message, victim)
		} else if err = adversary.Names(run.Errs[0], 1); victim.Signature() != nil {
			t.Fatal("another message gives a signature")
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzResume(f *testing.F) {
	pairs := fixedPairs()
	for i := range uint8(2 * len(pairs)) {
		_, victim := pairs[i/2].through(i)
		f.Add(i, frosttest.Must(victim.Suspend(custody.Grant())))
	}
	f.Fuzz(func(t *testing.T, index uint8, state []byte) {
		pair := pairs[int(index/2)%len(pairs)]
		run, victim := pair.through(index)
		*victim = *pair.side(0)
		if victim.Resume(custody.Grant(), state) == nil && run.Finish() == nil {
			if err := judge(pair.suite, pair.shares[0].Public().Key(), message, victim); err != nil {
				t.Fatal(err)
			}
		}
	})
}
