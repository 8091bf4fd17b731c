package share

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/adversary"
)

func TestTwoCommitmentsAreFoundBeforeAnyoneOpens(t *testing.T) {
	const commitment, echo = 1, 2
	for i, side := range fuzzedSides(t) {
		n := adversary.NewNetwork(1, each(3, side)...)
		n.Route = func(hop adversary.Hop) [][]byte {
			var fields []any
			if hop.From != 2 || hop.To != 0 || hop.Step != commitment || wire.Unmarshal(hop.Letter.Body, &fields) != nil {
				return [][]byte{hop.Envelope}
			}
			fields[1].([]byte)[0] ^= 1
			hop.Letter.Body = wire.Marshal(fields)
			return [][]byte{n.Seal(2, hop.Letter)}
		}
		if err := n.Run(); err != nil {
			t.Fatal(err)
		}
		for _, party := range n.Parties[:2] {
			if wantLastPartyBlamed(t, party.Err, ceremony.ErrEquivocation); len(party.Sent) != echo+1 {
				t.Errorf("protocol %d: a party sent %d letters", i, len(party.Sent))
			}
		}
	}
}

func TestEachRoundRunsOnce(t *testing.T) {
	for _, round := range []int{0, 1, 3, finishing} {
		b := benchAfter(t, 1)
		for _, round := range []int{round, 2} { // the due round fails too, afterwards
			if _, err := b.parties[0].Round(benchSession(0), round, b.Inboxes[0]); !errors.Is(err, errOutOfOrder) {
				t.Errorf("round %d: %v", round, err)
			}
		}
	}
}

// The generator gives the same bytes each time.
func TestEachDrawDependsOnTheSessionAndTheOldShare(t *testing.T) {
	old, other := generated(t, 1, koblitz, 2, 2), generated(t, 2, koblitz, 2, 2)
	draw := func(own *Share, id byte) (o opening) {
		p, session := NewRefresh(own), benchSession(0)
		session.ID[0] = id
		if _, err := p.Round(session, 1, nil); err != nil || wire.Unmarshal(openingOf(p)(), &o) != nil {
			t.Fatal(err)
		}
		return o
	}
	first := draw(old[0], 1)
	if !reflect.DeepEqual(first, draw(old[0], 1)) {
		t.Fatal("the generator is not stuck")
	}
	for input, o := range map[string]opening{"session": draw(old[0], 2), "share": draw(other[0], 1)} {
		if o.Salt == first.Salt || bytes.Equal(o.Nonce, first.Nonce) || bytes.Equal(o.Coefficients[0], first.Coefficients[0]) {
			t.Errorf("a draw ignores the %s", input)
		}
	}
}

func TestOtherTermsEndTheRunBeforeItsFirstRound(t *testing.T) {
	old := generated(t, 1, koblitz, 2, 2)
	otherCode := *old[0].public
	otherCode.record.ChainCode[0] ^= 1
	roles := []Role{{0, 0}, {1, 1}, {None, 2}}
	for term, newcomer := range map[string]*Reshare{
		"threshold":     NewReshare(old[0].public, nil, roles, 3),
		"list of roles": NewReshare(old[0].public, nil, []Role{{0, 1}, {1, 0}, {None, 2}}, 2),
		"old group":     NewReshare(&otherCode, nil, roles, 2),
		"key":           NewReshare(generated(t, 2, koblitz, 2, 2)[0].public, nil, roles, 2),
	} {
		n := adversary.NewNetwork(1, append(each(2, resharing(old, roles, 2)), newcomer)...)
		if err := n.Run(); err != nil {
			t.Fatal(err)
		}
		if got, ok := errors.AsType[*ceremony.TermError](n.Parties[2].Err); !ok || got.Term != term || len(n.Parties[2].Sent) != 1 {
			t.Errorf("another %s: %v", term, n.Parties[2].Err)
		}
	}
}

func TestEveryPartyMovesTheChainCode(t *testing.T) {
	d, seen := benchAfter(t, 0).machine(0).dealing, map[[32]byte]bool{}
	for changed := range 4 { // the last changes none
		all := make([]contribution[k256.Point], 3)
		for party := range all {
			all[party].coefficients = []k256.Point{d.Generator(), d.Generator()}
			all[party].chainCode = make([]byte, 32)
			if party == changed {
				all[party].chainCode[0] = 1
			}
		}
		public, err := d.sum(all, [32]byte{})
		if err != nil || seen[public.ChainCode()] {
			t.Fatalf("party %d: %v", changed, err)
		}
		seen[public.ChainCode()] = true
	}
}

func TestAStoredIndexMustBeAHolder(t *testing.T) {
	own := generated(t, 1, koblitz, 2, 2)[0]
	for _, index := range []int{-1, 2} {
		if _, err := Parse(newShare(own.public, index, own.secret()).MarshalSecret()); !errors.Is(err, errPosition) {
			t.Errorf("index %d: %v", index, err)
		}
	}
}
