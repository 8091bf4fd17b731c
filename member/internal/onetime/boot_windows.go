package onetime

import (
	"time"

	"golang.org/x/sys/windows"
)

func bootTime() time.Time { return time.Now().Add(-windows.DurationSinceBoot()) }
