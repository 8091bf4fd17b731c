package trial

import (
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
)

// For a moment, the others still choose Alice.
func TestABurstJustAfterACrash(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	g := threeSigners(t)
	g.kill(alice)
	signed := 0
	for _, r := range g.burst(payments(hotKey, 0, 30), reply.isDecided, bob, carol) {
		if r.isSigned() {
			signed++
		} else if !r.isOverTheLimit() {
			t.Errorf("%s ends as %v", r.ID, r)
		}
	}
	if signed != g.limit {
		t.Errorf("%d are signed under a limit of %d", signed, g.limit)
	}
}
