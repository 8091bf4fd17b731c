package node

import (
	"slices"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/roster"
)

const (
	// maxOpenKeys bounds the keys that stay parsed.
	maxOpenKeys = 4096
	// freshFor spaces the looks at a key's file. Until the next, a refresh by another process only costs an attempt.
	freshFor = 10 * time.Millisecond
	// sweepEvery bounds how long a refresh leaves old secrets in use here.
	sweepEvery = 2 * time.Second
)

// A Key is one epoch of a key. It is safe for concurrent use.
type Key struct {
	*home.Signer
	// live is the channel from which those of all runs are derived.
	live    *ceremony.Channel
	checked atomic.Pointer[time.Time]
}

func openKey(h *home.Home, name string) (key *Key, err error) {
	key = new(Key)
	key.checked.Store(new(time.Now()))
	if key.Signer, err = h.OpenSigner(name); err != nil {
		return nil, err
	}
	key.live = key.Channel.Sub([]byte("live"))
	return key, nil
}

func (k *Key) isCurrent() bool {
	if time.Since(*k.checked.Load()) < freshFor {
		return true
	}
	now := time.Now()
	if k.IsStale() {
		return false
	}
	k.checked.Store(&now)
	return true
}

func newKeyCache() *lru.Cache[string, *Key] {
	// No sweep sees a key again once it has left the cache.
	keys, _ := lru.NewWithEvict(maxOpenKeys, func(_ string, key *Key) { key.DropLinks(true) }) // it fails only for a size below 1
	return keys
}

// Key opens a key unless it is open and unchanged, and takes its members for peers.
func (n *Node) Key(name string) (*Key, error) {
	name = roster.CleanName(name)
	key, open := n.keys.Get(name)
	if !open || !key.isCurrent() {
		var err error
		if key, err = openKey(n.config.Home, name); err != nil {
			return nil, err
		}
		n.keys.Add(name, key)
	}
	return key, n.mesh.meet(key)
}

// sweep lets go of what an earlier epoch has left, also while no request comes.
func (n *Node) sweep() {
	for ticks := time.Tick(sweepEvery); ; {
		select {
		case <-n.ctx.Done():
			return
		case <-ticks:
		}
		for _, name := range n.keys.Keys() { // oldest first, which keeps their order
			if !n.keys.Contains(name) {
				continue // opening it again would evict the next
			}
			if current, err := n.Key(name); err == nil {
				current.DropLinks(false) // a run that began before a refresh may have made some since
			} else {
				n.keys.Remove(name)
			}
		}
		n.ahead.dropOutdated()
	}
}

// place returns a peer's index among a key's members, or -1.
func place(key *Key, p *peer) int {
	return slices.IndexFunc(key.Members, func(m roster.Peer) bool { return m.Identity == p.id })
}

func namesOf(key *Key, members []int) []string { return roster.NamesAt(key.Members, members) }

// setting is for a run of this node, which is named by the same bytes at all its signers.
func (n *Node) setting(key *Key, name []byte) home.Setting {
	return home.Setting{Channel: key.live.Sub(name), Terms: []ceremony.Term{key.EpochTerm()}, Spread: home.SpreadOverCores(n.ctx, nil)}
}
