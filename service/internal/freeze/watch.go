package freeze

import (
	"sync"
	"time"
)

// freshFor is how long the absence of a marker is believed. [Markers.Set] waits longer.
const freshFor = 10 * time.Millisecond

// A Watch spares a busy signer most looks at the disk. It is safe for concurrent use.
type Watch struct {
	Markers Markers

	mu sync.Mutex
	// The keys in free had no marker at some time after since.
	since time.Time
	free  map[string]bool
}

// Frozen is [Markers.Frozen].
func (w *Watch) Frozen(key string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now := time.Now(); now.Sub(w.since) >= freshFor {
		w.since, w.free = now, map[string]bool{}
	}
	w.free[key] = w.free[key] || !w.Markers.Frozen(key)
	return !w.free[key]
}
