// Package vectortest gives tests the public vectors. Without them a test is skipped, or fails in CI.
package vectortest

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/tutti/tutti/internal/selfcheck/conformance/vectors"
)

// Dir returns their folder.
func Dir(t testing.TB) string {
	dir, err := vectors.Locate()
	require(t, err, vectors.ErrNotFound)
	return dir
}

// Read returns one file, which `tutti vectors fetch` may not bring.
func Read(t testing.TB, name string) []byte {
	data, err := fs.ReadFile(os.DirFS(Dir(t)), name)
	require(t, err, fs.ErrNotExist)
	return data
}

func require(t testing.TB, err, absent error) {
	if errors.Is(err, absent) && os.Getenv("CI") != "true" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}
