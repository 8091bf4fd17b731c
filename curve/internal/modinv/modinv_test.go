package modinv

import (
	"math/rand/v2"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
)

// Whole inversions are compared with math/big where the moduli are defined.

// The bound of 590 steps is true only for exactly these steps, and a slightly
// different rule would still invert every input that a test can find.
func TestStepsFollowTheDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(256, 977))
	for range sweep.Size(2000, 20000) {
		f0, g0 := r.Int64N(1<<limbBits)|1, r.Int64N(1<<limbBits)<<r.IntN(limbBits)&limbMask
		zeta := r.Int64N(80) - 40
		f, g, twiceDelta := f0, g0, -2*zeta-1
		for range limbBits {
			if twiceDelta > 0 && g&1 == 1 {
				twiceDelta, f, g = 2-twiceDelta, g, (g-f)/2
			} else {
				twiceDelta, g = 2+twiceDelta, (g+g&1*f)/2
			}
		}
		zeta, m := divisionSteps(zeta, f0, g0)
		if -2*zeta-1 != twiceDelta || m.u*f0+m.v*g0 != f<<limbBits || m.q*f0+m.r*g0 != g<<limbBits {
			t.Fatalf("f = %d, g = %d: wrong matrix %v or zeta %d", f0, g0, m, zeta)
		}
	}
}

// Random inputs finish well within the bound, so they would not miss a round.
func TestThereAreEnoughStepsForSlowInputs(t *testing.T) {
	if steps := constantTimeRounds * limbBits; steps < 590 {
		t.Errorf("%d steps, but only 590 are proven to suffice", steps)
	}
}
