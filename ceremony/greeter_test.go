package ceremony_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/sim/adversary"
)

// hasty passes over the toy's first round if all parties greet alike.
type hasty struct {
	*toy
	greeting string
	skipped  bool
}

func (h *hasty) Greeting() ([]byte, error) { return []byte(h.greeting), nil }

func (h *hasty) Meet(_ int, greetings [][]byte) (int, error) {
	if h.skipped = len(slices.CompactFunc(greetings, bytes.Equal)) == 1; h.skipped {
		return 2, nil
	}
	return 1, nil
}

func (h *hasty) Round(s ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	if h.skipped && round == 2 {
		if len(in) != 3 || slices.ContainsFunc(in, func(m ceremony.Message) bool { return len(m.Broadcast)+len(m.Direct) > 0 }) {
			return ceremony.Outbox{}, errors.New("a round that never ran has messages")
		}
		in = nil
	}
	return h.toy.Round(s, round, in)
}

func greeters(greetings ...string) *adversary.Network {
	var protocols []ceremony.Protocol
	for _, greeting := range greetings {
		h := &hasty{toy: newToy(), greeting: greeting}
		h.plan.MaxGreeting = 4
		protocols = append(protocols, h)
	}
	n := adversary.NewNetwork(1, protocols...)
	n.Lockstep = true
	return n
}

func TestGreetingsChooseTheFirstRound(t *testing.T) {
	sessions := map[[32]byte]bool{}
	for last, want := range map[string][]int{"warm": {2, 3, 4}, "cold": {1, 2, 3, 4}} {
		for _, party := range play(t, greeters("warm", "warm", last)).Parties {
			h := party.Protocol.(*hasty)
			if !party.Run.Done() || !slices.Equal(h.calls, want) {
				t.Fatalf("%s: calls %v, error %v", last, h.calls, party.Err)
			}
			sessions[h.session] = true
		}
	}
	if len(sessions) != 2 {
		t.Error("the session id does not cover the greetings")
	}
}

func TestGreeterRefusals(t *testing.T) {
	if err := play(t, greeters("warm", "warm", "too long")).Parties[2].Err; !errors.Is(err, ceremony.ErrTooLarge) {
		t.Errorf("own greeting over the limit: %v", err)
	}
	for want, n := range map[error]*adversary.Network{
		ceremony.ErrTooLarge: instead(greeters("warm", "warm", "warm"), 0, func(l ceremony.Letter) []ceremony.Letter {
			return []ceremony.Letter{edit(l, func(f []any) { f[3] = []byte("too long") })}
		}),
		ceremony.ErrOutOfTurn: instead(greeters("warm", "warm", "warm"), 1, func(l ceremony.Letter) []ceremony.Letter {
			l.Subject = append(bytes.Clone(l.Subject[:33]), 1) // the step that was passed over
			return []ceremony.Letter{l}
		}),
	} {
		victim := play(t, n).Parties[0]
		victim.Protocol = victim.Protocol.(*hasty).toy
		wantFailure(t, victim, want, ceremony.Blamed, 2)
	}
}
