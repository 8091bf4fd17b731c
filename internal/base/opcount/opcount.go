// Package opcount counts group operations, so that a test can pin how the
// cost of a protocol grows. The counters exist only under the build tag
// opcount; in any other build counting compiles to nothing.
package opcount

import "sync/atomic"

// Counts is a tally of the expensive group operations.
type Counts struct {
	// Terms is the number of scalar-times-point products, alone or in a sum.
	Terms int
	// Decompressions is the number of points recovered from an x coordinate.
	Decompressions int
}

var terms, decompressions atomic.Int64

// AddTerms records n scalar-times-point products.
func AddTerms(n int) {
	if Enabled {
		terms.Add(int64(n))
	}
}

// AddDecompressions records n points recovered from their x coordinates.
func AddDecompressions(n int) {
	if Enabled {
		decompressions.Add(int64(n))
	}
}

// Measure returns what the whole process counted while run ran, so a test that
// calls it must not be parallel. The counts are zero unless [Enabled].
func Measure(run func()) Counts {
	termsBefore, decompressionsBefore := terms.Load(), decompressions.Load()
	run()
	return Counts{
		Terms:          int(terms.Load() - termsBefore),
		Decompressions: int(decompressions.Load() - decompressionsBefore),
	}
}
