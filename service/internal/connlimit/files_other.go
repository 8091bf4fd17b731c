//go:build !unix

package connlimit

import "math"

// OpenFiles returns how many files this process may have open.
func OpenFiles() int { return math.MaxInt32 }
