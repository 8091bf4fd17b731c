package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tutti/tutti/cmd/tutti/internal/ui"
)

type writerFunc func([]byte)

func (w writerFunc) Write(p []byte) (int, error) { w(p); return len(p), nil }

// terminal returns the two ends of a pseudo-terminal.
func terminal(t *testing.T) (user, program *os.File) {
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("needs a pseudo-terminal:", err)
	}
	t.Cleanup(func() { _ = user.Close() })
	_ = unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0)
	number, _ := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = program.Close() })
	return user, program
}

func TestWhatIsToBeApprovedFitsTheTerminal(t *testing.T) {
	_, screen := terminal(t)
	if err := unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 40}); err != nil {
		t.Fatal(err)
	}
	line := "  memo     " + strings.Repeat("x", 29) + "  pays     nothing"
	want := []string{"  memo     " + strings.Repeat("x", 28), "         > x  pays     nothing"}
	if got := ui.Folded([]string{line}, screen); !slices.Equal(got, want) {
		t.Fatalf("got %q", got)
	}
}

func TestWhatWasTypedDuringAWaitIsNoAnswer(t *testing.T) {
	user, keyboard := terminal(t)
	u := &ui.UI{Stdin: keyboard, Stderr: io.Discard}
	fmt.Fprintln(user, "y")
	u.Waiting("bob")
	u.Stderr = writerFunc(func([]byte) { fmt.Fprintln(user, "n") })
	if yes, err := u.AskYesNo(t.Context(), "Sign this?"); yes || err != nil {
		t.Fatalf("answered %v, %v", yes, err)
	}
}
