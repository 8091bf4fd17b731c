// Package program builds the tutti binary once for all the tests that run it.
package program

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

const module = "github.com/tutti/tutti"

// Root returns the project's folder, also from a module that replaces it.
var Root = sync.OnceValues(func() (string, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	return strings.TrimSpace(string(dir)), err
})

// Path returns the binary. It differs from a user's only in its passphrase cost.
func Path(t testing.TB) string {
	t.Helper()
	path, err := Build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Build is Path outside a test. The binary stays in the user's cache, where go build finds it up to date and links nothing.
var Build = sync.OnceValues(func() (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	all := filepath.Join(cache, "tutti", "tested")
	variant := sha256.Sum256(fmt.Append(nil, root, os.Getenv("GOFLAGS"), os.Getenv("CGO_ENABLED")))
	dir := filepath.Join(all, fmt.Sprintf("%x", variant[:8]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	path := filepath.Join(dir, "tutti")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	flags := "-ldflags=-s -w -X " + module + "/internal/base/passcost.lowered=yes -X " + module + "/service/internal/node.offsetVariable=TUTTI_TEST_CLOCK"
	cmd := exec.Command("go", "build", "-buildvcs=false", flags, "-o", path, "./cmd/tutti")
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	removeUnused(all, dir)
	return path, dependOnSource(root)
})

// removeUnused tidies up after clones that have run no test for a day.
func removeUnused(all, own string) {
	_ = os.Chtimes(own, time.Now(), time.Now())
	entries, _ := os.ReadDir(all)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(all, entry.Name()))
		}
	}
}

// dependOnSource lists the project's folders, so that go test reuses no result from before a change to the binary.
func dependOnSource(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name() == "node_modules" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		return err
	})
}
