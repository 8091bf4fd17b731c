//go:build opcount

package forge

import (
	"testing"

	"github.com/tutti/tutti/internal/base/opcount"
	"github.com/tutti/tutti/lab/internal/labtest"
)

func TestROSTakesAFewMultiplicationsARun(t *testing.T) {
	step := func(name string, want opcount.Counts, do func()) {
		if got := opcount.Measure(do); got != want {
			t.Errorf("%s: %+v, want %+v", name, got, want)
		}
	}
	a, _ := newDuel(Request{Attack: "ros"})
	var p *plan
	// The victim's nonces, their weighted sum, and two starts for the attacker's own.
	step("planning", opcount.Counts{Terms: 2*rosRuns + 2}, func() { p, _, _ = a.planROS() })
	if a.hashes != 2*rosRuns+1 {
		t.Errorf("%d hashes", a.hashes)
	}
	step("signing", opcount.Counts{}, func() {
		if _, _, err := a.carryOut(p); err != nil {
			t.Error(err)
		}
	})
	// Making the group takes 6, the batch of granted signatures two a run and 1,
	// and the forgery's verification 2.
	whole := opcount.Counts{Terms: 6 + (2*rosRuns + 2) + (2*rosRuns + 1) + 2, Decompressions: rosRuns + 6}
	step("the whole exhibit", whole, func() {
		labtest.Must(AgainstSingleNonces(labtest.Seeded(2), Request{Attack: "ros"}))
	})
}
