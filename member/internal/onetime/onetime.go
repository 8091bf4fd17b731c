// Package onetime makes saved state good for one answer only.
//
// The state is sealed under a key that lives apart from it, and that key is
// replaced before each answer leaves. An earlier copy of the state, brought
// back by a restore, no longer opens. The key stays in memory, so that no
// restore of a disk brings it back too.
package onetime

import (
	"crypto/subtle"
	"errors"
	"time"

	"github.com/tutti/tutti/internal/base/box"
	"github.com/tutti/tutti/internal/base/hedge"
)

var (
	// ErrGone means that the key was destroyed, or lost in a reboot.
	ErrGone = errors.New("its one-time key is gone")
	// ErrStale means that another copy of the state has used the key.
	ErrStale = errors.New("another copy of this home has already continued it")
)

// A key of all zeros stands for none.
type key = [32]byte

var none key

func same(a, b key) bool { return subtle.ConstantTimeCompare(a[:], b[:]) == 1 }

// A store keeps named keys.
type store interface {
	// Swap replaces the named key with next if it is old, atomically, and returns
	// the key that it found. The store may forget next once life has passed.
	Swap(name string, old, next key, life time.Duration) (found key, err error)
}

func read(s store, name string) (key, error) { return s.Swap(name, none, none, 0) }

// A Guard holds the current key of one piece of state.
type Guard struct {
	store  store
	name   string
	key    key    // none before the first Open or Replace
	sealed []byte // what key opens
}

// OnDisk returns the guard of a key in dir, which outlasts a reboot and comes back with any copy of dir.
func OnDisk(dir, name string) *Guard { return &Guard{store: folder(dir), name: name} }

// Open returns the state from whichever of the sealed copies the key opens.
func (g *Guard) Open(copies [][]byte) ([]byte, error) {
	found, err := read(g.store, g.name)
	if err != nil {
		return nil, err
	}
	if same(found, none) {
		return nil, ErrGone
	}
	for _, sealed := range copies {
		if state, ok := box.Open(&found, sealed, []byte(g.name)); ok {
			g.key, g.sealed = found, sealed
			return state, nil
		}
	}
	return nil, ErrStale
}

// Replace seals the next state under a new key that lasts for at least life, has
// save store it, and then consumes the old key. Only after it succeeds may
// anything that depends on the next state be sent.
//
// save gets the old copy too, so that a crash at any point leaves one that opens.
func (g *Guard) Replace(state []byte, life time.Duration, save func(copies [][]byte) error) error {
	if err := g.checkCurrent(read(g.store, g.name)); err != nil {
		return err
	}
	var next key
	hedge.Read(next[:])
	sealed := box.Seal(&next, state, []byte(g.name))
	copies := [][]byte{sealed}
	if g.sealed != nil {
		copies = append(copies, g.sealed)
	}
	if err := save(copies); err != nil {
		return err
	}
	// A store finds next if it had to ask twice, and the first time took effect.
	if found, err := g.store.Swap(g.name, g.key, next, life); err != nil || !same(found, next) {
		if err := g.checkCurrent(found, err); err != nil {
			return err
		}
	}
	g.key, g.sealed = next, sealed
	return nil
}

// Destroy consumes the key for good, unless another copy has replaced it.
func (g *Guard) Destroy() error { return g.checkCurrent(g.store.Swap(g.name, g.key, none, 0)) }

func (g *Guard) checkCurrent(found key, err error) error {
	switch {
	case err != nil || same(found, g.key):
		return err
	case same(found, none):
		return ErrGone
	}
	return ErrStale
}
