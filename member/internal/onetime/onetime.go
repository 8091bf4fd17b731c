// Package onetime makes saved state good for one answer only.
//
// The state is sealed under a key that lives apart from it, and that key is
// replaced before each answer leaves. An earlier copy of the state, brought
// back by a restore, no longer opens.
package onetime

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tutti/tutti/internal/atomicfile"
	"github.com/tutti/tutti/member/internal/box"
	"github.com/tutti/tutti/member/internal/lockfile"
)

var (
	// ErrGone means that the key was destroyed, or lost in a reboot.
	ErrGone = errors.New("its one-time key is gone")
	// ErrStale means that another copy of the state has used the key.
	ErrStale = errors.New("another copy of this home has already continued it")
)

// RuntimeDir returns the folder for keys that should not outlive a reboot.
func RuntimeDir() string {
	if dir := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "tutti")
	}
	return filepath.Join(os.TempDir(), fmt.Sprintf("tutti-%d", max(os.Getuid(), 0)))
}

// A Guard holds the current key of one piece of state.
type Guard struct {
	dir, name string
	key       *[32]byte // nil before the first Open or Replace
	sealed    []byte    // what key opens
}

// New returns the guard for the key called name in dir, which it makes if needed.
func New(dir, name string) (*Guard, error) {
	if err := atomicfile.MkdirPrivate(dir); err != nil {
		return nil, err
	}
	return &Guard{dir: dir, name: name}, nil
}

// Open returns the state from whichever of the sealed copies the key opens.
func (g *Guard) Open(copies [][]byte) ([]byte, error) {
	key, err := g.read()
	if err != nil {
		return nil, err
	}
	for _, sealed := range copies {
		if state, ok := box.Open(key, sealed, []byte(g.name)); ok {
			g.key, g.sealed = key, sealed
			// A power loss must not bring back the key before this one, once an answer has left.
			if err := atomicfile.Settle(g.path()); err != nil {
				clear(state)
				return nil, err
			}
			return state, nil
		}
	}
	return nil, ErrStale
}

// Replace seals the next state under a new key, has store save it, and then
// consumes the old key. Only after it succeeds may anything that depends on the
// next state be sent.
//
// store gets the old copy too, so that a crash at any point leaves one that opens.
func (g *Guard) Replace(state []byte, store func(copies [][]byte) error) error {
	return g.ifCurrent(func() error {
		next := new([32]byte)
		rand.Read(next[:])
		sealed := box.Seal(next, state, []byte(g.name))
		copies := [][]byte{sealed}
		if g.sealed != nil {
			copies = append(copies, g.sealed)
		}
		if err := store(copies); err != nil {
			return err
		}
		if err := atomicfile.Write(g.path(), next[:], 0o600); err != nil {
			return err
		}
		g.key, g.sealed = next, sealed
		return nil
	})
}

// Destroy consumes the key for good, unless another copy has replaced it.
func (g *Guard) Destroy() error {
	return g.ifCurrent(func() error { return atomicfile.Remove(g.path()) })
}

// ifCurrent is the compare of a compare-and-swap. Its lock is beside the key,
// so it also orders two copies of one home.
func (g *Guard) ifCurrent(do func() error) error {
	return lockfile.With(filepath.Join(g.dir, "lock"), func() error {
		key, err := g.read()
		switch {
		case g.key == nil && errors.Is(err, ErrGone):
		case err != nil:
			return err
		case g.key == nil || subtle.ConstantTimeCompare(key[:], g.key[:]) == 0:
			return ErrStale
		}
		return do()
	})
}

func (g *Guard) path() string { return filepath.Join(g.dir, g.name) }

func (g *Guard) read() (*[32]byte, error) {
	key, err := os.ReadFile(g.path())
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(key) != 32 {
		return nil, ErrGone
	}
	if err != nil {
		return nil, err
	}
	return (*[32]byte)(key), nil
}
