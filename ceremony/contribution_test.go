package ceremony_test

import (
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/sim/adversary"
)

func TestARunKnowsOfItsLastContribution(t *testing.T) {
	t.Parallel()
	contributingIn := func(round int) *toy {
		p := newToy()
		p.plan.LastContribution = round
		return p
	}
	for name, c := range map[string]struct {
		protocol func() ceremony.Protocol
		step     int
	}{
		"the last round": {func() ceremony.Protocol { return newToy() }, 4},
		"an earlier one": {func() ceremony.Protocol { return contributingIn(2) }, 3},
		"in a batch":     {func() ceremony.Protocol { return ceremony.Batch(newToy(), contributingIn(1), newToy()) }, 1},
	} {
		for step := range 5 {
			// Party 0 sends its letter of this step, and fails on party 2's.
			n := adversary.NewNetwork(1, c.protocol(), c.protocol(), c.protocol())
			n.Lockstep = true
			victim := play(t, instead(n, step, func(l ceremony.Letter) []ceremony.Letter {
				l.Body = nil
				return []ceremony.Letter{l}
			})).Parties[0]
			if victim.Err == nil || victim.Run.Contributed() != (step >= c.step) {
				t.Errorf("%s, step %d: contributed %v, with the error %v", name, step, victim.Run.Contributed(), victim.Err)
			}
		}
	}
}

func TestWhoSignedTheSessionCannotLeaveUnnamed(t *testing.T) {
	t.Parallel()
	for step := 2; step <= 4; step++ {
		if err := adversary.CheckExits(func() *adversary.Network { return network(1) }, 2, step); err != nil {
			t.Error(err)
		}
	}
}

// The cheater gets every contribution without having signed the session's id.
func TestNobodyLeavesARunOfOneRoundUnnamed(t *testing.T) {
	t.Parallel()
	short := func() *adversary.Network {
		n := network(1)
		for _, party := range n.Parties {
			party.Protocol.(*toy).plan.Rounds = []ceremony.Round{{MaxBroadcast: 8, MaxDirect: 32, Echo: ceremony.EchoNone}}
		}
		return n
	}
	if err := adversary.CheckExits(short, 2, 1); err != nil {
		t.Fatal(err)
	}
}

func TestARoundThatWasPassedOverIsNoSignOfTheSession(t *testing.T) {
	t.Parallel()
	n := instead(greeters("warm", "warm", "warm"), 1, func(l ceremony.Letter) []ceremony.Letter {
		l.Subject = make([]byte, len(l.Subject))
		return []ceremony.Letter{l}
	})
	victim := play(t, n).Parties[0]
	victim.Protocol = victim.Protocol.(*hasty).toy
	wantFailure(t, victim, ceremony.ErrOtherSession, ceremony.Retryable)
}
