package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/windows"
)

// rename returns only once the new name is on the disk.
func rename(from, to string) error {
	source, sourceErr := windows.UTF16PtrFromString(longPath(from))
	target, targetErr := windows.UTF16PtrFromString(longPath(to))
	err := errors.Join(sourceErr, targetErr)
	if err == nil {
		err = whileInUse(func() error {
			return windows.MoveFileEx(source, target, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
		})
	}
	if err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}

// longPath lifts the limit of 260 characters, as package os does for its own calls.
func longPath(path string) string {
	full, err := filepath.Abs(path)
	switch {
	case err != nil || len(full) < 248 || strings.HasPrefix(full, `\\?\`) || strings.HasPrefix(full, `\\.\`):
		return path
	case strings.HasPrefix(full, `\\`):
		return `\\?\UNC` + full[1:]
	}
	return `\\?\` + full
}

func remove(path string) error { return whileInUse(func() error { return os.Remove(path) }) }

// syncParent has nothing to add to a rename that was written through.
func syncParent(string) error { return nil }

// settle flushes the file itself, since a folder cannot be opened for that.
func settle(path string) error {
	return whileInUse(func() error {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}

// whileInUse repeats do for up to ten seconds while a reader, a scanner or an indexer has the file open.
func whileInUse(do func() error) error {
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		err := do()
		inUse := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !inUse || time.Now().After(deadline) {
			return err
		}
	}
}
