package lindell

import (
	"testing"

	"github.com/tutti/tutti/internal/sim/adversary"
)

// The owner can decrypt s once it has the helper's ciphertext, a round before the helper's last letter.
func TestEachHolderKnowsWhenTheOtherCanSign(t *testing.T) {
	t.Parallel()
	for holder, decisive := range map[int]int{owner: roundSign, helper: roundEncrypt} {
		for round := roundOpen; round <= roundSign; round++ {
			n := recorded().Network(roundSign, 1-holder)
			n.Route = func(hop adversary.Hop) [][]byte {
				if hop.From != holder && hop.Step >= round {
					return nil
				}
				return [][]byte{hop.Envelope}
			}
			if err := n.Run(); err != nil {
				t.Fatal(err)
			}
			party := n.Parties[holder]
			if len(party.Sent) != round+1 || party.Run.Contributed() != (round >= decisive) {
				t.Errorf("holder %d, round %d: contributed %v after %d letters", holder, round, party.Run.Contributed(), len(party.Sent))
			}
		}
	}
}

func TestNeitherHolderLeavesUnnamed(t *testing.T) {
	t.Parallel()
	for cheater, step := range map[int]int{owner: roundEncrypt, helper: roundSign} {
		if err := adversary.CheckExits(func() *adversary.Network { return recorded().Network(roundSign, cheater) }, cheater, step); err != nil {
			t.Error(err)
		}
	}
}
