package memnet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// arrivals has two parties each answer the other's first envelope. It lists the
// hops as step, recipient and sender.
func arrivals(t *testing.T, n Network) (seen []string) {
	n.Parties = 2
	n.Start = func(int) ([][]byte, error) { return [][]byte{nil}, nil }
	n.Receive = func(hop Hop) ([][]byte, error) {
		seen = append(seen, fmt.Sprintf("%d%d%d", hop.Step, hop.To, hop.From))
		if hop.Step == 0 && hop.From != hop.To {
			return [][]byte{nil}, nil
		}
		return nil, nil
	}
	if err := n.Run(); err != nil {
		t.Fatal(err)
	}
	return seen
}

func TestOrderOfDelivery(t *testing.T) {
	inTurns := []string{"000", "001", "010", "011", "100", "101", "110", "111"}
	if got := arrivals(t, Network{}); !slices.Equal(got, inTurns) {
		t.Errorf("without a shuffle: %v", got)
	}
	for _, lockstep := range []bool{false, true} {
		overtaken := false
		for seed := range uint64(20) {
			got := arrivals(t, Network{Shuffle: rand.New(rand.NewPCG(seed, 0)), Lockstep: lockstep})
			if !slices.Equal(slices.Sorted(slices.Values(got)), inTurns) {
				t.Fatalf("seed %d delivers %v", seed, got)
			}
			overtaken = overtaken || slices.Max(got[:4]) >= "100"
		}
		if overtaken == lockstep {
			t.Errorf("lockstep %t: an answer overtook a first envelope: %t", lockstep, overtaken)
		}
	}
}
