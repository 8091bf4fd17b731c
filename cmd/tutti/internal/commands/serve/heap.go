package serve

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// extraGarbage spaces the collections of a server, whose live heap is only a few MB.
	extraGarbage = 12 << 20
	// smallHeap caps the percentage, by which the runtime also scales its smallest heap.
	smallHeap = 3 << 20
)

// spaceCollections lets the heap grow by extraGarbage more than Go's default does, until ctx ends.
// One fixed percentage would multiply a large heap too, so it is set anew after each collection.
func spaceCollections(ctx context.Context) {
	if os.Getenv("GOGC") != "" || ctx.Err() != nil {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(100 + int(100*extraGarbage/max(live[0].Value.Uint64(), smallHeap)))
	runtime.AddCleanup(new(*byte), spaceCollections, ctx)
}
