package moduli

import (
	"bytes"
	"math/big"
	"slices"
	"sync"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/safeprime"
)

// The three holders. Tests alter what the victim receives.
const (
	victim = iota
	keyless
	cheater
)

var (
	layout = Layout{Scheme: "test", HasKey: func(holder int) bool { return holder != keyless }}
	shares = cosigntest.Deal(cosigntest.Rand("shares"), curve.Secp256k1, 2, 3)
	id     = [32]byte{1}
)

func must[T any](value T, err error) T { return cosigntest.Must(value, err) }

func stream() *hedge.Stream { return hedge.Expand(new([32]byte), "test") }

func sessionOf(self int) ceremony.Session {
	return ceremony.Session{ID: id, Self: self, Rand: cosigntest.Rand("session")}
}

func primes(indices ...int) (all []*safeprime.Prime) {
	for _, i := range indices {
		all = append(all, must(safeprime.Restore(custody.Grant(), fixedprimes.Bytes(i))))
	}
	return all
}

func fixed(i int) bignum.Nat { return bignum.FromBytes(fixedprimes.Bytes(i)) }

// primeAt returns a prime of that size, by its distance above 3·2^(bits-2).
func primeAt(bits uint, distance int64) bignum.Nat {
	p := new(big.Int).Lsh(big.NewInt(3), bits-2)
	return bignum.FromBytes(p.Add(p, big.NewInt(distance)).Bytes())
}

func product(p, q bignum.Nat) *paillier.Modulus { return must(paillier.NewModulus(p, q)) }

// A party is the least protocol around an exchange.
type party struct {
	drive.Pausable
	engine *engine
}

type engine struct {
	*Exchange
	set *Set
}

func (e *engine) Finish(session ceremony.Session, in []ceremony.Message) (err error) {
	if err = e.Verify(session, in); err == nil {
		e.set, err = e.Set()
	}
	return err
}

func newParty(self int, primes []*safeprime.Prime) *party {
	e := &engine{Exchange: must(layout.NewExchange(shares[self], primes))}
	return &party{drive.Pausable{Driver: drive.New(layout.Plan(shares[self]), e, nil)}, e}
}

func resumed(self int, state []byte) *party {
	p := newParty(self, nil)
	if err := p.Resume(custody.Grant(), state); err != nil {
		panic(err)
	}
	return p
}

// A record has the states and inboxes after each round, by round and party.
type record struct {
	states  [RoundProve + 1][3][]byte
	inboxes [RoundProve + 1][][]ceremony.Message
}

// honest is the one exchange that all tests start from. Each party is suspended
// after each round, and a new one resumes.
var honest = sync.OnceValue(func() (r record) {
	parties := []*party{newParty(0, primes(0, 1, 2, 3)), newParty(1, primes(4, 5)), newParty(2, primes(6, 7, 8, 9))}
	run := lockstep.Start(id, cosigntest.Rand("honest"), parties[0], parties[1], parties[2])
	for round := RoundCommit; round <= RoundProve; round++ {
		if err := run.Through(round).Err(); err != nil {
			panic(err)
		}
		r.inboxes[round] = run.Inboxes
		for self, p := range parties {
			r.states[round][self] = must(p.Suspend(custody.Grant()))
			*p = *resumed(self, r.states[round][self])
		}
	}
	return r
})

// after returns copies of a party and of its inbox, as they were after a round.
func after(round, self int) (*party, []ceremony.Message) {
	in := slices.Clone(honest().inboxes[round][self])
	for i, m := range in {
		in[i] = ceremony.Message{Broadcast: bytes.Clone(m.Broadcast), Direct: bytes.Clone(m.Direct)}
	}
	return resumed(self, honest().states[round][self]), in
}

func finish(self int) *Set {
	p, in := after(RoundProve, self)
	if err := p.Finish(sessionOf(self), in); err != nil {
		panic(err)
	}
	return p.engine.set
}

var victimsSet = sync.OnceValue(func() *Set { return finish(victim) })

// reopen has a sender commit to an altered opening, and plays the victim's last round.
func reopen(sender int, change func(*[]byte)) (*party, error) {
	p, commitments := after(RoundCommit, victim)
	_, openings := after(RoundOpen, victim)
	change(&openings[sender].Broadcast)
	session := sessionOf(victim)
	commitments[sender].Broadcast = commitment(session, sender, openings[sender].Broadcast)
	must(p.Round(session, RoundOpen, commitments))
	_, err := p.Round(session, RoundProve, openings)
	return p, err
}

func edit[T any](change func(*T)) func(*[]byte) {
	return func(data *[]byte) { cosigntest.Edit(data, change) }
}

func wantBlame(t *testing.T, got error, culprit int, causes ...error) {
	t.Helper()
	for _, cause := range causes {
		cosigntest.WantFailure(t, got, cause, ceremony.Blamed, culprit)
	}
}
