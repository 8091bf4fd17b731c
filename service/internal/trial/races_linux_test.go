package trial

import (
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/service/api"
)

func TestABurstGetsExactlyTheLimit(t *testing.T) {
	t.Parallel()
	g, all := threeSigners(t), payments(hotKey, 0, 30)
	signed := 0
	for _, r := range g.burst(all, reply.isFinal, alice, bob, carol) {
		if r.isSigned() {
			signed++
		} else if !r.isOverTheLimit() {
			t.Errorf("%s ends as %v", r.ID, r)
		}
	}
	if signed != g.limit {
		t.Errorf("%d are signed under a limit of %d", signed, g.limit)
	}
	g.burst(all, reply.isFinal, bob, carol, alice)
	g.burst(all, reply.isFinal, carol, alice, bob)
}

// At 2-of-4, two quorums need not share a signer.
func TestTwoContentsUnderOneID(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	const rounds = 5
	everyone, g := []int{alice, bob, carol, dave}, newGroup(t)
	var pairs []int
	for _, first := range everyone {
		for _, second := range everyone {
			if first != second {
				pairs = append(pairs, first, second)
			}
		}
	}
	ids := len(pairs) / 2
	g.limit = 2 * rounds * ids // so that the limit stops nothing
	g.createKey(hotKey, len(everyone))
	g.serve(everyone...)
	g.awaitReady(everyone...)
	var winners []payment
	for round := range rounds {
		var rivals []payment
		for _, p := range payments(hotKey, round*ids, (round+1)*ids) {
			rivals = append(rivals, p, altered(p)[0])
		}
		replies := g.burst(rivals, reply.isDecided, pairs...)
		for i, r := range replies {
			switch rival := replies[i^1]; {
			case r.isSigned() && rival.code() == api.CodeConflict:
				winners = append(winners, rivals[i])
			case r.code() != api.CodeConflict || !rival.isSigned():
				t.Fatalf("two contents end as %v and %v", r, rival)
			}
		}
	}
	for _, signer := range everyone {
		g.sign(winners, signer)
	}
}
