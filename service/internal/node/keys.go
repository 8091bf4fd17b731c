package node

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/live"
	"github.com/tutti/tutti/member"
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
	member.Key
	live.Holding
	checked atomic.Pointer[time.Time]
}

func openKey(m *member.Member, name string) (key *Key, err error) {
	key = new(Key)
	key.checked.Store(new(time.Now()))
	if key.Key, key.Holding, err = m.OpenKey(custody.Grant(), name); err != nil {
		return nil, err
	}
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

type openKeys struct {
	mu     sync.Mutex
	byName map[string]*Key
}

func (open *openKeys) add(key *Key) {
	open.mu.Lock()
	defer open.mu.Unlock()
	if open.byName == nil {
		open.byName = map[string]*Key{}
	}
	open.byName[key.Name] = key
	for name, other := range open.byName {
		if len(open.byName) <= maxOpenKeys {
			return
		}
		if other != key {
			other.DropLinks(true) // no sweep will see it again
			delete(open.byName, name)
		}
	}
}

// Key opens a key unless it is open and unchanged, and takes its members for peers.
func (n *Node) Key(name string) (*Key, error) {
	open := &n.keys
	name = live.CleanName(name)
	open.mu.Lock()
	key := open.byName[name]
	open.mu.Unlock()
	if key == nil || !key.isCurrent() {
		var err error
		if key, err = openKey(n.config.Member, name); err != nil {
			return nil, err
		}
		open.add(key)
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
		n.keys.mu.Lock()
		open := slices.Collect(maps.Values(n.keys.byName))
		n.keys.mu.Unlock()
		for _, key := range open {
			if current, err := n.Key(key.Name); err == nil {
				current.DropLinks(false) // a run that began before a refresh may have made some since
				continue
			}
			key.DropLinks(true)
			n.keys.mu.Lock()
			delete(n.keys.byName, key.Name)
			n.keys.mu.Unlock()
		}
		n.ahead.dropOutdated()
	}
}

// place returns a peer's index among a key's members, or -1.
func place(key *Key, p *peer) int {
	return slices.IndexFunc(key.Group.Members, func(m member.Peer) bool { return m.Identity == p.id })
}

func everyone(key *Key) (members []int) {
	for i := range key.Group.Members {
		members = append(members, i)
	}
	return members
}

func namesOf(key *Key, members []int) (names []string) {
	for _, i := range members {
		names = append(names, key.Group.Members[i].Name)
	}
	return names
}
