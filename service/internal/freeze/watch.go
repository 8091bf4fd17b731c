package freeze

import (
	"slices"
	"sync"
	"time"
)

// freshFor is how long the absence of a marker is believed, unless a note comes first.
const freshFor = 10 * time.Millisecond

// A watch spares a busy signer most looks at the disk. It is safe for concurrent use.
type watch struct {
	folders []markers

	mu sync.Mutex
	// The keys in free had no marker at some time after since.
	since time.Time
	free  map[string]bool
}

// Frozen is also true if the markers cannot be read.
func (w *watch) Frozen(key string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now := time.Now(); now.Sub(w.since) >= freshFor {
		w.since, w.free = now, map[string]bool{}
	}
	w.free[key] = w.free[key] || !w.has(allMarker) && !w.has(markerOf(key))
	return !w.free[key]
}

func (w *watch) has(marker string) bool {
	return slices.ContainsFunc(w.folders, func(m markers) bool { return m.has(marker) })
}

// forget makes Frozen see every marker that is there now.
func (w *watch) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.since = time.Time{}
}
