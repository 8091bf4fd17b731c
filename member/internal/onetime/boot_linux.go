package onetime

import (
	"time"

	"golang.org/x/sys/unix"
)

func bootTime() time.Time {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // if it fails, nothing counts as written since
	return time.Now().Add(-time.Duration(info.Uptime) * time.Second)
}
