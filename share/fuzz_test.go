package share

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
)

// fuzzedSides lists the protocols. In each of them party 1 both deals and holds.
func fuzzedSides(t testing.TB) []func(int) ceremony.Protocol {
	old := generated(t, 1, koblitz, 2, 3)
	return []func(int) ceremony.Protocol{
		func(int) ceremony.Protocol { return NewKeygen(koblitz, 3, 2) },
		func(int) ceremony.Protocol { return NewKeygen(curve.Ed25519, 3, 2) },
		refreshing(old),
		resharing(old, handOver, 2),
	}
}

// startFixed repeats one run, so that the seeds are its honest messages.
func startFixed(side func(int) ceremony.Protocol) (*lockstep.Run, []ceremony.Protocol) {
	parties := each(3, side)
	return lockstep.Start([32]byte{}, rand.NewChaCha8([32]byte{}), parties...), parties
}

func FuzzMessages(f *testing.F) {
	const cheater, rounds = 1, 3
	sides := fuzzedSides(f)
	for i, side := range sides {
		run, _ := startFixed(side)
		for round := range uint8(rounds) {
			message := run.Through(int(round) + 1).Inboxes[2][cheater]
			f.Add(uint8(i), round, bytes.Clone(message.Broadcast), bytes.Clone(message.Direct))
		}
	}
	f.Fuzz(func(t *testing.T, side, index uint8, broadcast, direct []byte) {
		run, parties := startFixed(sides[int(side)%len(sides)])
		round := int(index)%rounds + 1
		if round == 2 { // or every other opening would end at its commitment
			for _, inbox := range run.Through(1).Inboxes {
				inbox[cheater].Broadcast = new(commitTo(ceremony.Session{}, cheater, broadcast))[:]
			}
		}
		for _, inbox := range run.Through(round).Inboxes {
			inbox[cheater].Broadcast = broadcast
		}
		run.Inboxes[2][cheater].Direct = bytes.Clone(direct)
		if err := run.Finish(); err == nil {
			if _, err := Parse(parties[2].(outcome).Share().MarshalSecret()); err != nil {
				t.Fatal(err)
			}
		}
		// A cheater who has replayed this run knows the others' coefficients, and could cancel them.
		if err := run.Errs[2]; err != nil && !errors.Is(err, errDegree) && !errors.Is(err, curve.ErrIdentity) && adversary.Names(err, cheater) != nil {
			t.Fatal(err)
		}
	})
}

func FuzzResume(f *testing.F) {
	sides := fuzzedSides(f)
	for i, side := range sides {
		for round := range uint8(3) {
			run, parties := startFixed(side)
			run.Through(int(round) + 1)
			state, _ := parties[2].(ceremony.Suspender).Suspend(custody.Grant())
			f.Add(uint8(i), round, state)
		}
	}
	f.Fuzz(func(t *testing.T, index, round uint8, state []byte) {
		side := sides[int(index)%len(sides)]
		run, parties := startFixed(side)
		run.Through(int(round)%3 + 1)
		parties[2] = side(2)
		if parties[2].(ceremony.Suspender).Resume(custody.Grant(), state) != nil || run.Finish() != nil {
			return
		}
		own := parties[2].(outcome).Share()
		if _, err := Parse(own.MarshalSecret()); err != nil || !bytes.Equal(own.public.Key(), parties[1].(outcome).Public().Key()) {
			t.Fatal("a damaged state gives a bad share:", err)
		}
	})
}
