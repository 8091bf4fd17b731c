package onetime

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tutti/tutti/internal/base/atomicfile"
	"github.com/tutti/tutti/internal/base/lockfile"
)

// A folder is a store with a file for each key.
type folder string

func (f folder) Swap(name string, old, next key, _ time.Duration) (found key, err error) {
	path := filepath.Join(string(f), name)
	err = f.locked(func() error {
		switch found, err = readKey(path); {
		case err != nil:
			return err
		case !same(found, old) && !same(found, none):
			// The caller may act on this key, so a power loss must not bring back the one before.
			return atomicfile.Settle(path)
		case !same(found, old) || same(old, next):
			return nil
		case same(next, none):
			return atomicfile.Remove(path)
		}
		return atomicfile.Write(path, next[:], 0o600)
	})
	return found, err
}

// locked keeps its lock beside the keys, so that it also orders two copies of one home.
func (f folder) locked(do func() error) error {
	return lockfile.With(filepath.Join(string(f), "lock"), do)
}

func readKey(path string) (key, error) {
	data, err := os.ReadFile(path)
	defer clear(data)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) != len(none) {
		return none, nil
	}
	if err != nil {
		return none, err
	}
	return key(data), nil
}
