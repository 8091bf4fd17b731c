package moduli

import (
	"context"
	"errors"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/internal/sim/adversary"
)

// FuzzMessages stops at the proofs of 128 rounds, which take seconds and have targets of their own.
func FuzzMessages(f *testing.F) {
	for round := range uint8(RoundProve) {
		message := honest().inboxes[round+1][victim][cheater]
		f.Add(round, message.Broadcast, message.Direct)
	}
	session := sessionOf(victim)
	session.Spread = func(string, int, func(int)) error { return context.Canceled }
	f.Fuzz(func(t *testing.T, index uint8, broadcast, direct []byte) {
		round := int(index)%RoundProve + 1
		p, in := after(round, victim)
		in[cheater] = ceremony.Message{Broadcast: broadcast, Direct: direct}
		var err error
		switch round {
		case RoundCommit:
			if _, err = p.Round(session, RoundOpen, in); err == nil && len(broadcast) == 32 {
				return
			}
		case RoundOpen: // committed to, or it would not be read
			p.engine.state.Commitments[cheater] = commitment(session, cheater, broadcast)
			_, err = p.Round(session, RoundProve, in)
		default:
			err = p.Finish(session, in)
		}
		if !errors.Is(err, zk.ErrInterrupted) && adversary.Names(err, cheater) != nil {
			t.Fatal(err)
		}
	})
}
