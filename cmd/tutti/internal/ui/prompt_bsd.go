//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package ui

import (
	"os"

	"golang.org/x/sys/unix"
)

func discardTyped(keyboard *os.File) {
	_ = unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCFLUSH, unix.TCIFLUSH)
}
