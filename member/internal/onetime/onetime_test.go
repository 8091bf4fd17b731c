package onetime

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func guard(t *testing.T, dir string) *Guard {
	g, err := New(dir, "key")
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func replace(g *Guard, state string) (stored [][]byte, err error) {
	err = g.Replace([]byte(state), func(copies [][]byte) error { stored = copies; return nil })
	return stored, err
}

func TestStateAnswersOnce(t *testing.T) {
	dir := t.TempDir()
	first, _ := replace(guard(t, dir), "first")
	winner, loser := guard(t, dir), guard(t, dir)
	for _, g := range []*Guard{winner, loser} {
		if state, err := g.Open(first); string(state) != "first" {
			t.Fatal(err)
		}
	}
	second, err := replace(winner, "second")
	if err != nil {
		t.Fatal(err)
	}
	if stored, err := replace(loser, "another second"); !errors.Is(err, ErrStale) || stored != nil {
		t.Fatalf("both copies went on: %v", err)
	}
	if err := loser.Destroy(); !errors.Is(err, ErrStale) {
		t.Fatal(err)
	}
	if _, err := guard(t, dir).Open(first); !errors.Is(err, ErrStale) {
		t.Fatalf("an earlier state opens: %v", err)
	}
	if state, err := guard(t, dir).Open(second); string(state) != "second" {
		t.Fatal(err)
	}
	if err := winner.Destroy(); err != nil {
		t.Fatal(err)
	}
	if _, err := replace(loser, "after the end"); !errors.Is(err, ErrGone) {
		t.Fatal(err)
	}
}

func TestCrashAfterStoringKeepsTheOldState(t *testing.T) {
	dir := t.TempDir()
	g := guard(t, dir)
	_, _ = replace(g, "first")
	var stored [][]byte
	crash := errors.New("crash")
	if err := g.Replace([]byte("second"), func(copies [][]byte) error { stored = copies; return crash }); !errors.Is(err, crash) {
		t.Fatal(err)
	}
	if state, err := guard(t, dir).Open(stored); string(state) != "first" {
		t.Fatalf("%q, %v", state, err)
	}
}

func TestSharedFolderIsRefused(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("folders have no modes here")
	}
	private, open, link := filepath.Join(t.TempDir(), "a"), t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(guard(t, private).CheckPrivate(), os.Chmod(open, 0o777), os.Symlink(private, link)); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{open, link} {
		if guard(t, dir).CheckPrivate() == nil {
			t.Errorf("accepted %s", dir)
		}
	}
}
