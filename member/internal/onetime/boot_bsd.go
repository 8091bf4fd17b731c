//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package onetime

import (
	"time"

	"golang.org/x/sys/unix"
)

func bootTime() time.Time {
	booted, err := unix.SysctlTimeval("kern.boottime")
	if err != nil {
		return time.Now()
	}
	return time.Unix(booted.Unix())
}
