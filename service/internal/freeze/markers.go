// Package freeze stops a signer through files in its home and its state folder. They
// hold no secret, so that whoever may write there can stop it at once.
//
// A marker is the freeze itself. Each signer also holds a slot in its home, where a
// [Site] leaves a note of every change, which the signer's [Attendant] answers.
// A note can also ask the signer for a report.
package freeze

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/internal/home/roster"
)

// All stands for every key.
const All = ""

const (
	allMarker = "all"
	keyMarker = "key-"
)

// markerOf hashes the name as the vault spells it, which suits any file system.
func markerOf(key string) string {
	if key == All {
		return allMarker
	}
	return fmt.Sprintf("%s%x", keyMarker, sha256.Sum256([]byte(roster.CleanName(key))))
}

// markers is the folder that holds them. Each file holds its key's name, unless the disk was full.
type markers string

func markersIn(dir string) markers { return markers(filepath.Join(dir, "frozen")) }

func (m markers) path(name string) string { return filepath.Join(string(m), name) }

// has is also true if the folder cannot be read.
func (m markers) has(marker string) bool {
	_, err := os.Lstat(m.path(marker))
	return !errors.Is(err, fs.ErrNotExist)
}

// set returns once the marker is on the disk.
func (m markers) set(marker, key string) error {
	if err := mkdir(string(m)); err != nil {
		return err
	}
	if exists(m.path(marker)) {
		return atomicfile.Settle(m.path(marker))
	}
	return m.put(m.path(marker), key)
}

// clear fails with [fs.ErrNotExist] if there is no such marker.
func (m markers) clear(marker string) error {
	if err := os.Remove(m.path(marker)); err != nil {
		return err
	}
	return atomicfile.Settle(m.path(marker))
}

func (m markers) list() (names []string, err error) {
	files, err := os.ReadDir(string(m))
	for _, file := range files {
		if name := file.Name(); name == allMarker || strings.HasPrefix(name, keyMarker) {
			names = append(names, name)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return names, err
}
