//go:build !(linux || windows || darwin || dragonfly || freebsd || netbsd || openbsd)

package onetime

import "time"

// bootTime is unknown here, so nothing counts as written since.
func bootTime() time.Time { return time.Now() }
