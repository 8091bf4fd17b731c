package ceremony_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/sim/adversary"
)

// The letters of a toy's steps, and the kind of a complaint.
const firstRound, secondRound, complaintKind = 1, 3, "run/complaint"

var errFaulty = errors.New("a recipient's byte is not zero")

// An arbiter broadcasts a byte for each party, who alone checks that it is zero.
type arbiter struct{ *toy }

func (p arbiter) Round(s ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	for _, message := range in {
		p.heard = append(p.heard, message.Broadcast...)
	}
	for sender := range in {
		if err := p.Recheck(s, round-1, s.Self, sender); err != nil {
			return ceremony.Outbox{}, ceremony.Accuse(err, sender)
		}
	}
	return ceremony.Outbox{Broadcast: make([]byte, p.plan.Rounds[round-1].MaxBroadcast)}, nil
}

// Recheck panics for a round that it has not read.
func (p arbiter) Recheck(_ ceremony.Session, round, accuser, accused int) error {
	if p.heard[((round-1)*3+accused)*8+accuser] != 0 {
		return errFaulty
	}
	return nil
}

func newArbiter() arbiter {
	p := newToy()
	p.plan.Rounds[0].MaxDirect = 0
	return arbiter{p}
}

// cheating has party 2 spoil party 0's byte in a round.
func cheating(seed, round int) *adversary.Network {
	return adversary.NewNetwork(seed, newArbiter(), newArbiter(), adversary.Cheater{Protocol: newArbiter(), Alter: func(current int, out *ceremony.Outbox) {
		if current == round {
			out.Broadcast[0] = 1
		}
	}})
}

// lying has party 2 accuse party 0.
func lying(seed, round int) *adversary.Network {
	return adversary.NewNetwork(seed, newArbiter(), newArbiter(), adversary.Accuser{Protocol: newArbiter(), About: round})
}

func wantPartyTwoNamed(t *testing.T, cause error, parties ...*adversary.Party) {
	t.Helper()
	for _, party := range parties {
		if err := adversary.Names(party.Err, 2); err != nil || !errors.Is(party.Err, cause) {
			t.Fatalf("got %v, want party 2 blamed for %v", party.Err, cause)
		}
	}
}

func pausingParty1(n *adversary.Network) *adversary.Network {
	n.AfterDelivery = func(index int) error {
		party := n.Parties[index]
		if index != 1 || party.Err != nil || party.Run.Done() {
			return nil
		}
		state, err := party.Run.Suspend(custody.Grant())
		if err == nil {
			party.Run, err = ceremony.Resume(custody.Grant(), party.Config, newArbiter(), state)
		}
		return err
	}
	return n
}

func TestComplaintsNameOneCulpritInAnyOrder(t *testing.T) {
	for seed := range 8 {
		for round := 1; round <= 2; round++ {
			wantPartyTwoNamed(t, errFaulty, play(t, pausingParty1(cheating(seed, round))).Parties[:2]...)
			wantPartyTwoNamed(t, ceremony.ErrFalseComplaint, play(t, pausingParty1(lying(seed, round))).Parties[:2]...)
		}
	}
}

// withheld plays a run in which party 1 misses some of party 2's letters.
func withheld(t *testing.T, n *adversary.Network, step int) (judge *adversary.Party, late []ceremony.Letter) {
	n.Route = func(hop adversary.Hop) [][]byte {
		if hop.From == 2 && hop.To == 1 && hop.Step >= step {
			late = append(late, hop.Letter)
			return nil
		}
		return [][]byte{hop.Envelope}
	}
	judge = play(t, n).Parties[1]
	if judge.Err != nil || !slices.Equal(judge.Run.Missing(), []int{2}) {
		t.Fatal("party 1 does not wait for party 2:", judge.Err)
	}
	return judge, late
}

func TestAnEarlyComplaintWaits(t *testing.T) {
	// Party 1 lacks the echo of the first round, or the second round itself.
	for round, step := range map[int]int{1: firstRound + 1, 2: secondRound} {
		judge, late := withheld(t, pausingParty1(cheating(0, round)), step)
		_, judge.Err = judge.Run.Receive(late[0])
		wantPartyTwoNamed(t, errFaulty, judge)
	}
}

func TestOnlyAPartysFirstComplaintCounts(t *testing.T) {
	n := lying(0, 2)
	judge, late := withheld(t, n, secondRound)
	second := late[1]
	second.Body = nil
	for _, letter := range []ceremony.Letter{late[1], second} {
		if _, err := judge.Run.Receive(letter); err != nil {
			t.Fatal(err)
		}
	}
	_, judge.Err = judge.Run.Receive(late[0])
	wantPartyTwoNamed(t, ceremony.ErrFalseComplaint, judge)
}

func TestNobodyIsJudgedOnAnotherVersion(t *testing.T) {
	n := adversary.NewNetwork(0, newArbiter(), newArbiter(), newArbiter())
	instead(n, secondRound, func(letter ceremony.Letter) []ceremony.Letter {
		return []ceremony.Letter{edit(letter, func(fields []any) { fields[1].([]byte)[0] = 1 })}
	})
	play(t, n)
	wantPartyTwoNamed(t, errFaulty, n.Parties[0])
	wantPartyTwoNamed(t, ceremony.ErrEquivocation, n.Parties[1])
}

// alteredComplaint returns party 1 once it has party 2's complaint about the second round.
func alteredComplaint(t *testing.T, n *adversary.Network, change func(ceremony.Letter) ceremony.Letter) *adversary.Party {
	n.Route = func(hop adversary.Hop) [][]byte {
		if hop.Letter.Kind == complaintKind {
			hop.Letter.Subject = bytes.Clone(hop.Letter.Subject)
			return [][]byte{n.Seal(2, change(hop.Letter))}
		}
		return [][]byte{hop.Envelope}
	}
	return play(t, n).Parties[1]
}

func TestAMalformedComplaintNamesItsAuthor(t *testing.T) {
	setting := func(field int, value any) func(ceremony.Letter) ceremony.Letter {
		return func(l ceremony.Letter) ceremony.Letter { return edit(l, func(fields []any) { fields[field] = value }) }
	}
	about := func(step byte) func(ceremony.Letter) ceremony.Letter {
		return func(l ceremony.Letter) ceremony.Letter {
			l.Subject[33] = step
			return setting(0, step)(l)
		}
	}
	for name, change := range map[string]func(ceremony.Letter) ceremony.Letter{
		"no receipt":            setting(2, []byte{}),
		"oversize":              setting(2, make([]byte, 1<<10)),
		"against itself":        setting(1, 2),
		"against nobody":        setting(1, 3),
		"two different steps":   setting(0, firstRound),
		"about the hello":       about(0),
		"about an echo":         about(firstRound + 1),
		"about a step too late": about(200),
	} {
		t.Run(name, func(t *testing.T) {
			wantPartyTwoNamed(t, ceremony.ErrMalformed, alteredComplaint(t, lying(0, 2), change))
		})
	}
	wantPartyTwoNamed(t, ceremony.ErrFalseEcho, alteredComplaint(t, lying(0, 2), func(l ceremony.Letter) ceremony.Letter {
		return edit(l, func(fields []any) { fields[2].([]any)[0].([]byte)[0] ^= 1 })
	}))
}

func TestAStrayComplaintIsIgnored(t *testing.T) {
	plain := lying(0, 2)
	plain.Parties[1].Protocol = struct{ ceremony.Protocol }{newArbiter()}
	for name, judge := range map[string]*adversary.Party{
		"of another session": alteredComplaint(t, lying(0, 2), func(l ceremony.Letter) ceremony.Letter { l.Subject[0] ^= 1; return l }),
		"without a step":     alteredComplaint(t, lying(0, 2), func(l ceremony.Letter) ceremony.Letter { l.Subject = l.Subject[:32]; return l }),
		"to no arbiter":      alteredComplaint(t, plain, func(l ceremony.Letter) ceremony.Letter { l.Body = nil; return l }),
	} {
		if judge.Err != nil {
			t.Errorf("%s: %v", name, judge.Err)
		}
	}

	// Before there is a session, its id is zero in every run.
	n := lying(0, 2)
	judge, _ := withheld(t, n, 0)
	letter, _ := n.Channel.Open(n.Seal(2, ceremony.Letter{Kind: complaintKind, Subject: make([]byte, 34)}))
	if _, err := judge.Run.Receive(letter); err != nil {
		t.Error(err)
	}
}

func TestPlainBlameSendsNoComplaint(t *testing.T) {
	n := adversary.NewNetwork(0, newToy(), newToy(), adversary.Cheater{Protocol: newToy(), Alter: func(round int, out *ceremony.Outbox) {
		if round == 1 {
			out.Direct[0] = []byte("wrong")
		}
	}})
	victim := play(t, n).Parties[0]
	if adversary.Names(victim.Err, 2) != nil || victim.Sent[len(victim.Sent)-1].Kind == complaintKind {
		t.Fatal("it complains of what nobody else can check:", victim.Err)
	}
}

// A spared part has not read the round, as after an earlier part of its batch was doomed.
type spared struct{ arbiter }

func (spared) Recheck(ceremony.Session, int, int, int) error { return ceremony.ErrCannotJudge }

func TestAComplaintThatCannotBeJudgedLeavesItsAuthorMissing(t *testing.T) {
	n := lying(0, 2)
	n.Parties[0].Protocol, n.Parties[1].Protocol = spared{newArbiter()}, spared{newArbiter()}
	if judge := play(t, n).Parties[1]; judge.Err != nil || !slices.Equal(judge.Run.Missing(), []int{2}) {
		t.Fatal(judge.Err, judge.Run.Missing())
	}
}

// A doomedArbiter is doomed once it has read the second round.
type doomedArbiter struct{ arbiter }

func (d doomedArbiter) Round(s ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	out, err := d.arbiter.Round(s, round, in)
	out.Doomed = round == 3
	return out, err
}

func TestAComplaintAboutASparedPartIsFalseOnlyAfterAnEcho(t *testing.T) {
	for _, echo := range []ceremony.Echo{ceremony.EchoFirst, ceremony.EchoWithNext} {
		batch := func() ceremony.Protocol {
			first, second := newArbiter(), newArbiter()
			first.plan.Rounds[1].Echo, second.plan.Rounds[1].Echo = echo, echo
			return ceremony.Batch(doomedArbiter{first}, spared{second})
		}
		n := adversary.NewNetwork(0, batch(), batch(), adversary.Accuser{Protocol: batch(), About: 2})
		for _, judge := range play(t, n).Parties[:2] {
			if echo == ceremony.EchoFirst {
				wantPartyTwoNamed(t, ceremony.ErrFalseComplaint, judge)
			} else if judge.Err != nil || !slices.Equal(judge.Run.Missing(), []int{2}) {
				t.Fatal("the accuser may have seen a round that doomed nothing:", judge.Err)
			}
		}
	}
}

func TestABatchPrefersAFaultToDoubt(t *testing.T) {
	sound, faulty := newArbiter(), newArbiter()
	sound.heard, faulty.heard = []byte{0}, []byte{1}
	for want, parts := range map[error][2]ceremony.Protocol{
		nil: {sound, sound}, ceremony.ErrCannotJudge: {spared{sound}, sound}, errFaulty: {spared{sound}, faulty},
	} {
		if got := ceremony.Batch(parts[0], parts[1]).(ceremony.Arbiter).Recheck(ceremony.Session{}, 1, 0, 0); !errors.Is(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
