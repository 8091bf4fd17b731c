// Package freeze keeps the marker files that stop a signer. They hold no secret,
// so that anyone at the host can stop it at once.
package freeze

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// All stands for every key.
const All = ""

// Markers is the folder that holds them.
type Markers string

// In returns those of a state folder.
func In(state string) Markers { return Markers(filepath.Join(state, "frozen")) }

// path hashes the name as the vault spells it, which suits any file system.
func (m Markers) path(key string) string {
	if key == All {
		return filepath.Join(string(m), "all")
	}
	return filepath.Join(string(m), fmt.Sprintf("key-%x", sha256.Sum256([]byte(norm.NFC.String(strings.TrimSpace(key))))))
}

// Frozen is also true if the markers cannot be read.
func (m Markers) Frozen(key string) bool {
	return mayExist(m.path(All)) || key != All && mayExist(m.path(key))
}

func mayExist(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Set returns once the marker is on the disk, and every [Watch] sees it.
func (m Markers) Set(key string) error {
	defer time.Sleep(2 * freshFor)
	if err := os.MkdirAll(string(m), 0o700); err != nil {
		return err
	}
	// A service under another account must be able to read the name.
	err := os.WriteFile(m.path(key), []byte(key), 0o644)
	if err != nil || runtime.GOOS == "windows" {
		return err
	}
	dir, err := os.Open(string(m))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Clear fails with [fs.ErrNotExist] if there is no such marker.
func (m Markers) Clear(key string) error { return os.Remove(m.path(key)) }

// List returns the keys that have a marker.
func (m Markers) List() (map[string]bool, error) {
	files, err := os.ReadDir(string(m))
	keys := map[string]bool{}
	for _, file := range files {
		path := filepath.Join(string(m), file.Name())
		if path == m.path(All) {
			keys[All] = true
		} else if name, err := os.ReadFile(path); err == nil && path == m.path(string(name)) {
			keys[string(name)] = true
		}
	}
	return keys, err
}
