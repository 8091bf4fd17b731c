// Package clone recognises a copy of this module's source.
package clone

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Module is this module's path.
const Module = "github.com/tutti/tutti"

// Working returns the root of the clone that holds the working directory. It
// climbs past the go.mod of a nested module.
func Working() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && !IsRoot(dir); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return "", errors.New("the working directory is not in a clone of Tutti")
		}
	}
	return dir, err
}

// IsRoot reports whether dir has this module's go.mod.
func IsRoot(dir string) bool {
	goMod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	for line := range strings.Lines(string(goMod)) {
		if slices.Equal(strings.Fields(line), []string{"module", Module}) {
			return true
		}
	}
	return false
}
