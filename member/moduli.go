package member

import (
	"context"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/scheme/lindell"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
)

// The Paillier schemes follow the making of shares with a second run, among the
// new holders alone. A member stores and confirms nothing until that has passed.

type moduliSetup interface {
	ceremony.Suspender
	stored() []byte
}

type cggmpSetup struct{ *cggmp.Setup }

func (s cggmpSetup) stored() []byte { return s.Signer().MarshalSecret() }

type lindellSetup struct{ *lindell.Setup }

func (s lindellSetup) stored() []byte { return s.Signer(nil).MarshalSecret() }

// primes is how many safe primes a holder needs.
func (s scheme) primes(holder int) int {
	switch s.name {
	case schemeCGGMP:
		return cggmp.PrimesPerHolder
	case schemeLindell:
		return lindell.PrimesFor(holder)
	}
	return 0
}

// awaitModuli prepares the second run for a key that lacks its moduli.
func (f *founding) awaitModuli(k *keyRecord, primes []*safeprime.Prime) {
	t := f.task
	f.state.Unproved, t.side = k, t.channel.Sub([]byte("moduli"))
	f.setup = runner[moduliSetup]{
		task: t, channel: t.side, members: k.Roster.members(),
		terms: []ceremony.Term{{Name: "epoch of the key", Value: k.epoch().confirmation()}},
		newProtocol: func() (moduliSetup, error) {
			own, err := share.Parse(k.Share)
			unspent := primes
			primes = nil // a resumed run has them in its state
			if k.Roster.Offer.Scheme == schemeLindell {
				return lindellSetup{lindell.NewSetup(own, unspent)}, err
			}
			return cggmpSetup{cggmp.NewSetup(own, unspent)}, err
		},
	}
}

func (f *founding) startSetup(ctx context.Context) error {
	t, k := f.task, f.state.Unproved
	s, err := k.Roster.Offer.scheme()
	if err != nil {
		return err
	}
	primes, err := t.member.takePrimes(ctx, s.primes(k.Roster.index(t.member.Identity())), t.options.Trace.Progress)
	if err != nil {
		return err
	}
	f.awaitModuli(k, primes)
	t.reread = true
	return runError(f.setup.start(), f.setup.members)
}

func (f *founding) hearSetup(letter ceremony.Letter) error {
	finished, err := f.setup.receive(letter)
	if finished {
		k := f.state.Unproved
		k.Moduli, f.state.Unproved = f.setup.protocol.stored(), nil
		f.confirmKey(k)
	}
	return err
}

func (f *founding) discard() {
	f.runner.discard()
	f.setup.discard()
}
