package source

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/tutti/tutti/internal/base/clone"
)

const thisFile = "lab/internal/site/source/find.go"

// thisText tells a clone from a project that merely has the same module name.
//
//go:embed find.go
var thisText []byte

// ErrNotFound means that the program cannot tell where its source is.
var ErrNotFound = errors.New("this program's source is not on this machine, or has moved")

// Find returns the root of the source that this program was built from, or of
// the clone that $TUTTI_SOURCE names. lastSeen is an earlier answer, or empty.
func Find(ctx context.Context, lastSeen string) (string, error) {
	if dir := os.Getenv("TUTTI_SOURCE"); dir != "" {
		if !clone.IsRoot(dir) {
			return "", fmt.Errorf("TUTTI_SOURCE is %q, which is not a clone of Tutti", dir)
		}
		return filepath.Abs(dir)
	}
	_, file, _, _ := runtime.Caller(0)
	return find(ctx, strings.TrimSuffix(file, "/"+thisFile), lastSeen)
}

// find starts from the module's root as the compiler recorded it: a folder, or
// under -trimpath the module's path, with a version if it came from the module cache.
func find(ctx context.Context, recorded, lastSeen string) (string, error) {
	var candidates []string
	switch {
	case filepath.IsAbs(recorded):
		candidates = []string{filepath.Clean(recorded)}
	case strings.HasPrefix(recorded, clone.Module+"@"):
		candidates = inModuleCache(ctx, recorded)
	default:
		candidates = clonesNearby()
	}
	for _, dir := range append(candidates, lastSeen) {
		if dir != "" && clone.IsRoot(dir) {
			return dir, nil
		}
	}
	return "", ErrNotFound
}

func inModuleCache(ctx context.Context, moduleAtVersion string) []string {
	// Outside any project, whose go.mod could ask for another toolchain.
	cache, err := Tree{Root: os.TempDir()}.Go(ctx, Host, "env", "GOMODCACHE")
	if cache = bytes.TrimSpace(cache); err != nil || len(cache) == 0 {
		return nil
	}
	var escaped strings.Builder // the cache spells "RC" as "!r!c"
	for _, r := range moduleAtVersion {
		if unicode.IsUpper(r) {
			escaped.WriteByte('!')
		}
		escaped.WriteRune(unicode.ToLower(r))
	}
	return []string{filepath.Join(string(cache), escaped.String())}
}

// clonesNearby looks above the working directory and above the program.
func clonesNearby() (clones []string) {
	for _, start := range []func() (string, error){os.Getwd, os.Executable} {
		dir, err := start()
		for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if dir == filepath.Clean(os.TempDir()) {
				break // anyone may put files there
			}
			if text, _ := os.ReadFile(filepath.Join(dir, thisFile)); bytes.Equal(text, thisText) {
				clones = append(clones, dir)
			}
		}
	}
	return clones
}
