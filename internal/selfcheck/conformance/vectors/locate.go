package vectors

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tutti/tutti/internal/base/clone"
)

// ErrNotFound means that no vector files are on this machine.
var ErrNotFound = errors.New("no test vectors found: run `tutti vectors fetch`, or set TUTTI_VECTORS to a folder that has them")

// Locate returns the folder that holds the vectors: $TUTTI_VECTORS if it is set;
// else ../shared/vectors from the root of the project, if the working directory
// is inside it; else [CacheDir]. A folder counts if it has any file of the
// manifest. If none does, the error is [ErrNotFound].
func Locate() (dir string, err error) {
	if dir := os.Getenv("TUTTI_VECTORS"); dir != "" {
		if !hasVectors(dir) {
			// Falling back would run other files than the ones that were asked for.
			return "", fmt.Errorf("TUTTI_VECTORS is %q, which holds no test vectors", dir)
		}
		return dir, nil
	}
	if root, err := clone.Working(); err == nil {
		if dir := filepath.Join(root, "..", "shared", "vectors"); hasVectors(dir) {
			return dir, nil
		}
	}
	if dir, err := CacheDir(); err == nil && hasVectors(dir) {
		return dir, nil
	}
	return "", ErrNotFound
}

// CacheDir returns the folder in the user's cache where downloaded vectors
// belong. It may not exist yet.
func CacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding the cache for test vectors: %w", err)
	}
	return filepath.Join(cache, "tutti", "vectors"), nil
}

func (f File) pathIn(dir string) string { return filepath.Join(dir, filepath.FromSlash(f.Name)) }

func hasVectors(dir string) bool {
	return slices.ContainsFunc(append(Manifest(), WalletManifest()...), func(file File) bool {
		_, err := os.Stat(file.pathIn(dir))
		return err == nil
	})
}
