package home

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tutti/tutti/ceremony"
)

// Progress is how far a long computation has come.
type Progress struct {
	// Stage says what is being done, as in "finding safe primes".
	Stage       string
	Done, Total int
}

// SpreadOverCores reports from one goroutine at a time, and gives up when ctx ends.
func SpreadOverCores(ctx context.Context, progress func(Progress)) ceremony.Spread {
	return func(stage string, steps int, do func(step int)) error {
		var next atomic.Int64
		var reporting sync.Mutex
		var workers sync.WaitGroup
		done := 0
		for range min(runtime.GOMAXPROCS(0), steps) {
			workers.Go(func() {
				for step := int(next.Add(1)) - 1; step < steps && ctx.Err() == nil; step = int(next.Add(1)) - 1 {
					do(step)
					reporting.Lock()
					if done++; progress != nil {
						progress(Progress{Stage: stage, Done: done, Total: steps})
					}
					reporting.Unlock()
				}
			})
		}
		if workers.Wait(); done < steps {
			return ctx.Err()
		}
		return nil
	}
}
