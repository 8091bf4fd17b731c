package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestFailureLeavesOldOrNew(t *testing.T) {
	t.Cleanup(func() { BeforeStep = nil })
	full := errors.New("disk full")
	for failing, want := range map[string]string{
		"create": "old", "write": "old", "sync": "old", "rename": "old", "sync folder": "new",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "file")
		if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		BeforeStep = func(step, _ string) error {
			if step == failing {
				return full
			}
			return nil
		}
		err := Write(path, []byte("new"), 0o600)
		got, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		if !errors.Is(err, full) || string(got) != want || len(entries) != 1 {
			t.Errorf("failing at %s: error %v, content %q, %d files", failing, err, got, len(entries))
		}
	}
}

func TestLeftoversAreRemoved(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	leave := func() {
		if err := os.WriteFile(temporary(path), []byte("half"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	leave()
	if err := Write(path, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
	leave()
	if err := errors.Join(Remove(path), Remove(path)); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 0 {
		t.Errorf("left %v", entries)
	}
}

// Windows refuses to replace or remove a file for as long as it is open.
func TestChangesOutlastAReader(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("long", 60))
	for want, change := range map[string]func() error{
		"new": func() error { return errors.Join(Write(path, []byte("new"), 0o600), Settle(path)) },
		"":    func() error { return Remove(path) },
	} {
		if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		reader, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		closer := time.AfterFunc(100*time.Millisecond, func() { _ = reader.Close() })
		err = change()
		if closer.Stop() {
			_ = reader.Close()
		}
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%q, %v", got, err)
		}
	}
}
