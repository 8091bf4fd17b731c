package lindell

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/internal/sim/lockstep"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
)

func TestNothingRepeatsEvenIfASessionDoes(t *testing.T) {
	seen := adversary.Fresh{}
	for seed := range 2 {
		run := lockstep.Start([32]byte{1}, cosigntest.Rand(seed), couple()[owner].NewSigning(nil, someDigest), couple()[helper].NewSigning(nil, someDigest))
		for round := roundCommit; round <= roundEncrypt; round++ {
			sent := run.Through(round).Inboxes[0][speaker(round)].Broadcast
			if err := errors.Join(run.Err(), seen.Add(fmt.Sprintf("run %d, round %d", seed, round), sent)); err != nil {
				t.Fatal(err)
			}
		}
	}
}
