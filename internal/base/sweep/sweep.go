// Package sweep says how much the tests try. A plain go test takes a seeded sample
// of each sweep, .ci/run adds the slow single tests, and .ci/long tries every case.
package sweep

import (
	"math/rand/v2"
	"os"
	"strconv"
)

// A test is a testing.TB. Naming that type would link package testing into the lab.
type test interface{ Skip(args ...any) }

// Exhaustive reports whether sweeps try every case, as they do in .ci/long.
func Exhaustive() bool { return os.Getenv("TUTTI_LONG") != "" }

// Slow skips a test that takes seconds, except in .ci/run and .ci/long.
func Slow(t test) {
	if os.Getenv("CI") == "" && !Exhaustive() {
		t.Skip("a slow test; set CI=true to run it")
	}
}

// Case marks one of a sweep's few, very slow cases. The seed picks the one that .ci/run takes.
func Case(t test, index, of int) {
	if Slow(t); !Exhaustive() && seed()%uint64(of) != uint64(index) {
		t.Skip("not in this sample; .ci/long runs it")
	}
}

// Size returns how many cases to try.
func Size(sample, all int) int {
	if Exhaustive() {
		return all
	}
	return sample
}

// Strides returns a source of gaps between the cases to try, which take about one
// case in every. TUTTI_SEED chooses another sample.
func Strides(every int) func() int {
	random := rand.New(rand.NewPCG(seed(), 0))
	return func() int { return Size(1+random.IntN(2*every-1), 1) }
}

func seed() uint64 {
	chosen, _ := strconv.ParseUint(os.Getenv("TUTTI_SEED"), 10, 64)
	return chosen
}
