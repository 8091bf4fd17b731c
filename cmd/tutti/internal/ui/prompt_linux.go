package ui

import (
	"os"

	"golang.org/x/sys/unix"
)

func discardTyped(keyboard *os.File) {
	_ = unix.IoctlSetInt(int(keyboard.Fd()), unix.TCFLSH, unix.TCIFLUSH)
}
