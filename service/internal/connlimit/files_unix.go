//go:build unix

package connlimit

import (
	"math"
	"syscall"
)

// OpenFiles returns how many files this process may have open.
func OpenFiles() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
