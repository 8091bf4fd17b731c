package main

import (
	"fmt"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

type writerFunc func([]byte)

func (w writerFunc) Write(p []byte) (int, error) { w(p); return len(p), nil }

func TestWhatWasTypedDuringAWaitIsNoAnswer(t *testing.T) {
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("needs a pseudo-terminal:", err)
	}
	defer func() { _ = user.Close() }()
	_ = unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0)
	number, _ := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	keyboard, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = keyboard.Close() }()

	a := newApp(keyboard, nil, writerFunc(func([]byte) { fmt.Fprintln(user, "n") }))
	fmt.Fprintln(user, "y")
	a.waited.Store(true)
	if yes, err := a.askYesNo(t.Context(), "Sign this?"); yes || err != nil {
		t.Fatalf("answered %v, %v", yes, err)
	}
}
