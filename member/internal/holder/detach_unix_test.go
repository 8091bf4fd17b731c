//go:build unix

package holder

import (
	"errors"
	"io"
	"os"
	"syscall"
	"testing"
	"time"
)

func TestHolderKeepsNoInheritedFileOpen(t *testing.T) {
	c := newClient(t)
	var pipe [2]int // unlike os.Pipe's, these pass to a child
	if err := syscall.Pipe(pipe[:]); err != nil {
		t.Fatal(err)
	}
	swap(t, c, none, [32]byte{1}, time.Hour)
	if err := errors.Join(syscall.Close(pipe[1]), syscall.SetNonblock(pipe[0], true)); err != nil {
		t.Fatal(err)
	}
	reader := os.NewFile(uintptr(pipe[0]), "pipe")
	defer func() { _ = reader.Close() }()
	_ = reader.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(reader); err != nil || !Running(c.Dir) {
		t.Fatal(err)
	}
}
