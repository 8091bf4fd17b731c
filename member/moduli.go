package member

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/scheme/cggmp"
	"github.com/tutti/tutti/scheme/lindell"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
)

// The Paillier schemes follow the making of shares with a second run, among the
// new holders alone. A member stores and confirms nothing until that has passed.

const kindUsedModuli = "used moduli"

type moduliSetup interface {
	ceremony.Suspender
	stored() []byte
	Vet(func(holder int, modulus []byte) error)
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
			var setup moduliSetup
			if k.Roster.Offer.Scheme == schemeLindell {
				setup = lindellSetup{lindell.NewSetup(own, unspent)}
			} else {
				setup = cggmpSetup{cggmp.NewSetup(own, unspent)}
			}
			vet, vetErr := f.moduliCheck(k)
			setup.Vet(vet)
			return setup, errors.Join(err, vetErr)
		},
	}
}

// A mark stands for a modulus in the list of those that a key has had.
type mark = [16]byte

func markOf(modulus []byte) mark {
	sum := transcript.Sum("tutti/key/modulus", modulus)
	return mark(sum[:])
}

// marks is a set of them. Records and letters hold it as a sorted list.
type marks map[mark]bool

func (m marks) add(list []byte) marks {
	for ; len(list) >= len(mark{}); list = list[len(mark{}):] {
		m[mark(list)] = true
	}
	return m
}

func (m marks) list() (list []byte) {
	for _, each := range slices.SortedFunc(maps.Keys(m), func(a, b mark) int { return bytes.Compare(a[:], b[:]) }) {
		list = append(list, each[:]...)
	}
	return list
}

// usedModuli returns the marks of the epochs' moduli, and of those that they remember.
func usedModuli(epochs ...*keyRecord) marks {
	used := marks{}
	for _, k := range epochs {
		used.add(k.Used)
		for _, modulus := range k.moduli() {
			used[markOf(modulus)] = true
		}
	}
	return used
}

// tellUsedModuli passes an old member's memory on, since the newcomers may be all who are left.
func (f *founding) tellUsedModuli() error {
	if f.state.Parent == nil || len(f.state.Offer.Source.Add) == 0 {
		return nil
	}
	k, err := f.task.member.loadKey(f.task.record.Key)
	if err != nil {
		return err
	}
	if used := usedModuli(k.all()...); len(used) > 0 {
		f.task.post(f.task.channel, kindUsedModuli, nil, used.list())
	}
	return nil
}

func (f *founding) hearUsedModuli(letter ceremony.Letter) {
	r := f.state.Roster
	if r == nil || len(letter.Body) > maxSeatingLetter || len(f.state.Used) > 4*maxSeatingLetter {
		return
	}
	if from := r.party(letter.From); from >= 0 && r.parties()[from].Dealer > 0 {
		f.state.Used = marks{}.add(f.state.Used).add(letter.Body).list()
	}
}

func (k *keyRecord) moduli() [][]byte {
	if len(k.Moduli) == 0 {
		return nil
	}
	h, err := k.open()
	switch {
	case err != nil || h.addModuli(k.Moduli, nil) != nil:
		return nil // loading a record checks it
	case h.lindell != nil:
		return h.lindell.Moduli()
	case h.cggmp != nil:
		return h.cggmp.Moduli()
	}
	return nil
}

// moduliCheck refuses a modulus of an earlier epoch of next's key. New shares are
// meant to make old secrets useless, and a copied home offers its primes again.
func (f *founding) moduliCheck(next *keyRecord) (func(int, []byte) error, error) {
	used := marks{}
	if k, err := f.task.member.loadKey(next.Name); err == nil {
		used = usedModuli(k.all()...)
	} else if !errors.Is(err, ErrNoKey) {
		return nil, err
	}
	return func(holder int, modulus []byte) error {
		if !used.add(f.state.Used)[markOf(modulus)] {
			return nil
		}
		return failf(Refused, "%s offered primes that an earlier epoch of %s has used, as a copied or rolled-back home does; they have left its stock, so start again",
			next.Roster.Seats[holder].Name, next.Name)
	}, nil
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
