// Package vectortest reads public test data that `tutti vectors fetch` does not
// bring, so that a folder of vectors may lack it.
package vectortest

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"testing"
)

// A Folder finds the vectors. Tests supply vectors.Locate, which is on a higher
// floor than this package.
type Folder func() (dir string, err error)

// Read returns a file. If it is absent, the test is skipped, or fails in CI.
func (locate Folder) Read(t testing.TB, name string) []byte {
	t.Helper()
	var data []byte
	dir, err := locate()
	absent := err != nil && os.Getenv("TUTTI_VECTORS") == ""
	if err == nil {
		data, err = fs.ReadFile(os.DirFS(dir), name)
		absent = errors.Is(err, fs.ErrNotExist)
	}
	if absent && os.Getenv("CI") != "true" {
		t.Skipf("no test vectors: set TUTTI_VECTORS to a folder that has %s", name)
	} else if err != nil {
		t.Fatal(err)
	}
	return data
}

// ReadJSON decodes a file into v.
func (locate Folder) ReadJSON(t testing.TB, name string, v any) {
	t.Helper()
	if err := json.Unmarshal(locate.Read(t, name), v); err != nil {
		t.Fatal(err)
	}
}
