// Package keyring keeps a signer's keys open, each in its present epoch.
package keyring

import (
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
)

const (
	// maxOpen bounds the keys that stay parsed.
	maxOpen = 4096
	// FreshFor spaces the looks at a key's file. Until the next, a refresh by another process only costs an attempt.
	FreshFor = 10 * time.Millisecond
)

// A Keyring is safe for concurrent use.
type Keyring struct {
	home   *home.Home
	opened func(*home.Signer) error
	keys   *lru.Cache[string, *key]
}

type key struct {
	*home.Signer
	checked atomic.Pointer[time.Time]
}

// New shows opened each epoch before it is given out.
func New(h *home.Home, opened func(*home.Signer) error) *Keyring {
	// No sweep sees a key again once it has left the cache.
	keys, _ := lru.NewWithEvict(maxOpen, func(_ string, k *key) { k.DropLinks(true) }) // it fails only for a size below 1
	return &Keyring{h, opened, keys}
}

func (k *key) isCurrent() bool {
	if time.Since(*k.checked.Load()) < FreshFor {
		return true
	}
	now := time.Now()
	if k.IsStale() {
		return false
	}
	k.checked.Store(&now)
	return true
}

// Key opens a key unless it is open and unchanged.
func (r *Keyring) Key(name string) (_ *home.Signer, err error) {
	name = roster.CleanName(name)
	if k, isOpen := r.keys.Get(name); isOpen && k.isCurrent() {
		return k.Signer, nil
	}
	k := new(key)
	k.checked.Store(new(time.Now()))
	if k.Signer, err = r.home.OpenSigner(name); err == nil {
		err = r.opened(k.Signer)
	}
	if err != nil {
		return nil, err
	}
	r.keys.Add(name, k)
	return k.Signer, nil
}

// Sweep lets go of what earlier epochs have left, and returns the names of the keys that have changed or gone.
func (r *Keyring) Sweep() (changed []string) {
	for _, name := range r.keys.Keys() { // oldest first, which keeps their order
		old, isOpen := r.keys.Peek(name)
		if !isOpen {
			continue // opening it again would evict the next
		}
		current, err := r.Key(name)
		if err == nil {
			current.DropLinks(false) // a run that began before a refresh may have made some since
		} else {
			r.keys.Remove(name)
		}
		if current != old.Signer {
			changed = append(changed, name)
		}
	}
	return changed
}

// Close erases the links of every key.
func (r *Keyring) Close() { r.keys.Purge() }
