package ceremony_test

import (
	"testing"

	"github.com/tutti/tutti/internal/sim/adversary"
)

func TestAPartysOwnLettersAreIgnored(t *testing.T) {
	earlier, n := play(t, network(2)), network(1)
	n.Route = func(hop adversary.Hop) [][]byte {
		if hop.To != 0 {
			return [][]byte{hop.Envelope}
		}
		return [][]byte{n.Seal(0, earlier.Parties[0].Sent[hop.Step]), n.Seal(0, hop.Letter), hop.Envelope}
	}
	if party := play(t, n).Parties[0]; !party.Run.Done() {
		t.Fatal(party.Err)
	}
}
