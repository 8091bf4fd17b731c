//go:build opcount

package musig2

import (
	"testing"

	"github.com/tutti/tutti/internal/base/opcount"
)

func TestEveryStepIsLinearInTheSigners(t *testing.T) {
	for _, n := range []int{1, 3, 10, 100} {
		step := func(name string, terms, decompressions int, do func()) {
			want := opcount.Counts{Terms: terms, Decompressions: decompressions}
			if got := opcount.Measure(do); got != want {
				t.Errorf("%d signers, %s: %+v, want %+v", n, name, got, want)
			}
		}
		r := newRun(1, n)
		var session *Session
		var partials []Partial
		step("key aggregation", n, n, func() { r.key = must(AggregateKeys(r.keys)) })
		step("nonces", 2*n, 0, r.drawNonces)
		step("session", 1, 2*n, func() { session = r.session() })
		step("signing with self-checks", 3*n, 0, func() { partials = r.signAll(session) })
		step("aggregating verified partials", 2, 1, func() { must(session.Aggregate(partials)) })

		checks := 3 * n
		if n >= minBatch {
			checks++ // one more term for each first nonce point, but only one for G
		}
		session = r.session()
		step("aggregating new partials", checks+2, 1, func() { must(session.Aggregate(partials)) })
	}
}
