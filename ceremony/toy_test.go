package ceremony_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/sim/adversary"
)

// toy uses every feature of a run. Its steps are: 0 hello; 1 first round, with
// direct messages; 2 echo; 3 second round; 4 third round, with the echo of the second.
type toy struct {
	plan      ceremony.Plan
	session   [32]byte
	calls     []int
	heard     []byte
	discarded bool
}

func newToy() *toy {
	return &toy{plan: ceremony.Plan{
		Name: "toy", Parties: 3, Terms: []ceremony.Term{{Name: "message", Value: []byte("hello")}},
		Rounds: []ceremony.Round{
			{MaxBroadcast: 8, MaxDirect: 32, Echo: ceremony.EchoFirst},
			{MaxBroadcast: 8, Echo: ceremony.EchoWithNext},
			{Echo: ceremony.EchoNone},
		},
	}}
}

func direct(from, to int) []byte { return fmt.Appendf(nil, "a secret from %d to %d", from, to) }

func (p *toy) Plan() ceremony.Plan { return p.plan }

func (p *toy) Round(s ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	p.session, p.calls = s.ID, append(p.calls, round)
	for from, message := range in {
		if round == 2 && !bytes.Equal(message.Direct, direct(from, s.Self)) {
			return ceremony.Outbox{}, ceremony.Blame(errors.New("wrong direct message"), from)
		}
		p.heard = append(p.heard, message.Broadcast...)
	}
	out := ceremony.Outbox{Broadcast: make([]byte, p.plan.Rounds[round-1].MaxBroadcast)}
	if round == 1 {
		out.Direct = [][]byte{direct(s.Self, 0), direct(s.Self, 1), direct(s.Self, 2)}
	}
	_, err := io.ReadFull(s.Rand, out.Broadcast)
	return out, err
}

func (p *toy) Finish(ceremony.Session, []ceremony.Message) error {
	p.calls = append(p.calls, 4)
	return nil
}

func (p *toy) Discard() { p.discarded = true }

func (p *toy) Suspend(custody.Permit) ([]byte, error) { return p.heard, nil }

func (p *toy) Resume(_ custody.Permit, state []byte) error {
	p.heard = bytes.Clone(state)
	return nil
}

func network(seed int) *adversary.Network {
	n := adversary.NewNetwork(seed, newToy(), newToy(), newToy()).Repeatable()
	n.Lockstep = true
	return n
}

func play(t testing.TB, n *adversary.Network) *adversary.Network {
	t.Helper()
	if err := n.Run(); err != nil {
		t.Fatal(err)
	}
	return n
}

// instead replaces party 2's letter of one step, on its way to party 0 alone.
func instead(n *adversary.Network, step int, replace func(ceremony.Letter) []ceremony.Letter) *adversary.Network {
	n.Route = func(hop adversary.Hop) (envelopes [][]byte) {
		if hop.From != 2 || hop.To != 0 || hop.Step != step {
			return [][]byte{hop.Envelope}
		}
		for _, letter := range replace(hop.Letter) {
			envelopes = append(envelopes, n.Seal(2, letter))
		}
		return envelopes
	}
	return n
}

// edit changes the fields of a letter's body.
func edit(letter ceremony.Letter, change func(fields []any)) ceremony.Letter {
	var fields []any
	if err := wire.Unmarshal(letter.Body, &fields); err != nil {
		panic(err)
	}
	change(fields)
	letter.Body = wire.Marshal(fields)
	return letter
}

func wantFailure(t *testing.T, party *adversary.Party, cause error, class ceremony.Class, culprits ...int) {
	t.Helper()
	failure, _ := errors.AsType[*ceremony.Error](party.Err)
	if !errors.Is(party.Err, cause) || failure.Class != class || !slices.Equal(failure.Culprits, culprits) {
		t.Fatalf("got %v (%+v), want %v, class %d, culprits %v", party.Err, failure, cause, class, culprits)
	}
	if !party.Protocol.(*toy).discarded {
		t.Fatal("the protocol kept its secrets")
	}
}
