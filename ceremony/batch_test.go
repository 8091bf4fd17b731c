package ceremony_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/adversary"
)

func batches(seed int, part func(party, i int) ceremony.Protocol) *adversary.Network {
	var protocols []ceremony.Protocol
	for party := range 3 {
		protocols = append(protocols, ceremony.Batch(part(party, 0), part(party, 1)))
	}
	return adversary.NewNetwork(seed, protocols...)
}

func TestBatchGivesEachPartItsOwnSessionAndFirstRound(t *testing.T) {
	var parts [3][2]*hasty
	n := play(t, batches(1, func(party, i int) ceremony.Protocol {
		h := &hasty{toy: newToy(), greeting: "warm"}
		if h.plan.MaxGreeting, parts[party][i] = 4, h; party == 2 && i == 1 {
			h.greeting = "cold"
		}
		return h
	}))
	for party, own := range parts {
		if !n.Parties[party].Run.Done() || !slices.Equal(own[0].calls, []int{2, 3, 4}) || !slices.Equal(own[1].calls, []int{1, 2, 3, 4}) {
			t.Fatal(n.Parties[party].Err, own[0].calls, own[1].calls)
		}
		if own[0].session == own[1].session || own[1].session != parts[0][1].session || !own[1].discarded {
			t.Fatal("the parts share a session, or the parties do not")
		}
	}
}

func TestBatchCoversTheTermsOfEveryPart(t *testing.T) {
	n := play(t, batches(1, func(party, i int) ceremony.Protocol {
		p := newToy()
		if party == 2 && i == 1 {
			p.plan.Terms[0].Value = []byte("hullo")
		}
		return p
	}))
	if term, ok := errors.AsType[*ceremony.TermError](n.Parties[0].Err); !ok || term.Term != "message" {
		t.Fatal(n.Parties[0].Err)
	}
}

func wantOtherProtocol(t *testing.T, parties ...*adversary.Party) {
	t.Helper()
	for _, party := range parties {
		if term, ok := errors.AsType[*ceremony.TermError](party.Err); !ok || term.Term != "protocol" {
			t.Error("want another protocol, got", party.Err)
		}
	}
}

func TestBatchCoversTheProtocolOfEveryPart(t *testing.T) {
	renamedAt := func(parties ...int) *adversary.Network {
		return play(t, batches(1, func(party, i int) ceremony.Protocol {
			p := newToy()
			if i == 1 && slices.Contains(parties, party) {
				p.plan.Name = "toy/2"
			}
			return p
		}))
	}
	wantOtherProtocol(t, renamedAt(2).Parties...)
	if party := renamedAt(0, 1, 2).Parties[0]; !party.Run.Done() {
		t.Fatal("all agree on two protocols:", party.Err)
	}
}

func greetingBatch(parts int) ceremony.Protocol {
	all := make([]ceremony.Protocol, parts)
	for i := range all {
		h := &hasty{toy: newToy(), greeting: strings.Repeat("x", 1000)}
		h.plan.MaxGreeting, all[i] = len(h.greeting), h
	}
	return ceremony.Batch(all[0], all[1:]...)
}

func TestALongerBatchIsNoMisbehaviour(t *testing.T) {
	wantOtherProtocol(t, play(t, adversary.NewNetwork(1, greetingBatch(1), greetingBatch(2), greetingBatch(100))).Parties...)
	wantOtherProtocol(t, play(t, adversary.NewNetwork(1, greetingBatch(1), greetingBatch(1), greetingBatch(100))).Parties...)
}

func TestBatchRefusesPartsThatDiffer(t *testing.T) {
	for name, change := range map[string]func(*ceremony.Plan){
		"parties":  func(p *ceremony.Plan) { p.Parties++ },
		"rounds":   func(p *ceremony.Plan) { p.Rounds = p.Rounds[:2] },
		"echo":     func(p *ceremony.Plan) { p.Rounds[1].Echo = ceremony.EchoFirst },
		"limit":    func(p *ceremony.Plan) { p.Rounds[1].MaxBroadcast++ },
		"greeting": func(p *ceremony.Plan) { p.MaxGreeting++ },
		"terms":    func(p *ceremony.Plan) { p.Terms = nil },
	} {
		other := newToy()
		change(&other.plan)
		for _, batch := range []ceremony.Protocol{ceremony.Batch(newToy(), other), ceremony.Batch(other, newToy())} {
			if err := batch.Plan().Err; err == nil || !strings.Contains(err.Error(), "part 1 of a batch") {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestBatchIsRefusedJustWhereItsListsWouldNotDecode(t *testing.T) {
	for _, parts := range []int{1 << 14, 1<<14 + 1} {
		refusal := ceremony.Batch(newToy(), slices.Repeat([]ceremony.Protocol{newToy()}, parts-1)...).Plan().Err
		if err := wire.Unmarshal(wire.Marshal(make([][]byte, parts)), new([][]byte)); (err == nil) != (refusal == nil) {
			t.Errorf("%d parts: the plan gives %v, and decoding %v", parts, refusal, err)
		}
	}
}

// Signers of different releases agree on a batch only if these stay.
func TestBatchPlanIsFrozen(t *testing.T) {
	plan := ceremony.Batch(newToy(), newToy()).Plan()
	if got := fmt.Sprintf("%s %v %s %x", plan.Name, plan.Rounds, plan.Terms[0].Name, plan.Terms[0].Value); got != "2 times toy [{64 112 0} {64 0 1} {0 0 2}] message 5d6700e4f0cad87259ee9614078655cc13244d908e125518c80bc456ae813884" {
		t.Fatal(got)
	}
}

type doomed struct{ *toy }

func (d doomed) Round(s ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	out, err := d.toy.Round(s, round, in)
	out.Doomed = round == 3
	return out, err
}

func (doomed) Finish(ceremony.Session, []ceremony.Message) error {
	return ceremony.Blame(ceremony.ErrMalformed, 2)
}

func TestBatchSparesThePartsAfterADoomedOne(t *testing.T) {
	last := newToy()
	n := play(t, batches(1, func(party, i int) ceremony.Protocol {
		return [][]ceremony.Protocol{{doomed{newToy()}, last}, {doomed{newToy()}, newToy()}}[min(party, 1)][i]
	}))
	if !errors.Is(n.Parties[0].Err, ceremony.ErrMalformed) || !slices.Equal(last.calls, []int{1, 2}) {
		t.Fatal(n.Parties[0].Err, last.calls)
	}
}

func TestBatchTellsTheOthersOfAMalformedList(t *testing.T) {
	n := batches(1, func(int, int) ceremony.Protocol { return newToy() })
	n.Lockstep = true
	play(t, instead(n, 3, func(l ceremony.Letter) []ceremony.Letter {
		return []ceremony.Letter{edit(l, func(f []any) { f[1] = []byte{0x80} })}
	}))
	for _, honest := range n.Parties[:2] {
		if failure, ok := errors.AsType[*ceremony.Error](honest.Err); !ok || !slices.Equal(failure.Culprits, []int{2}) {
			t.Fatal(honest.Err)
		}
	}
}

func TestBatchAgainstTheAdversary(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	last := map[ceremony.Protocol]*toy{}
	err := adversary.Check(adversary.Subject{
		Parties: 3,
		New: func(int) ceremony.Protocol {
			second := newToy()
			both := ceremony.Batch(newToy(), second)
			last[both] = second
			return both
		},
		Verify: func(finished []ceremony.Protocol) error {
			if !bytes.Equal(last[finished[0]].heard, last[finished[len(finished)-1]].heard) {
				return errors.New("parties finished with different broadcasts")
			}
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
}
