package safeprime

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/tutti/tutti/internal/crypto/bignum"
)

// Progress is the state of a search.
type Progress struct {
	Found, Wanted int
	// Tested counts the candidates that had no small factor.
	Tested int
}

var candidates = sync.OnceValue(func() *bignum.SafePrimeSearch { return bignum.NewSafePrimeSearch(primeBits) })

// Search finds count primes on all cores, with randomness from crypto/rand. If
// ctx ends first, it returns those found so far together with the context's error.
//
// progress may be nil. It is called on the caller's goroutine: at the start, for
// each prime, and about ten times a second.
func Search(ctx context.Context, count int, progress func(Progress)) ([]*Prime, error) {
	if progress == nil {
		progress = func(Progress) {}
	}
	return search(ctx, count, progress, candidates().Try)
}

const reportInterval = 100 * time.Millisecond

func search(ctx context.Context, count int, progress func(Progress), try func() (bignum.Nat, bool)) ([]*Prime, error) {
	if count < 0 {
		return nil, fmt.Errorf("safeprime: cannot find %d primes", count)
	}
	outcomes, stop := startWorkers(ctx, try)
	defer stop()
	var primes []*Prime
	state, reported := Progress{Wanted: count}, time.Now()
	progress(state)
	for len(primes) < count {
		select {
		case <-ctx.Done():
			return primes, ctx.Err()
		case prime := <-outcomes:
			state.Tested += bignum.CandidatesPerTry()
			if prime != nil {
				primes = append(primes, prime)
				state.Found++
			}
			if prime != nil || time.Since(reported) >= reportInterval {
				progress(state)
				reported = time.Now()
			}
		}
	}
	return primes, nil
}

// startWorkers sends a prime or nil for each try. stop waits for the workers to end.
func startWorkers(ctx context.Context, try func() (bignum.Nat, bool)) (_ <-chan *Prime, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	outcomes := make(chan *Prime)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for rested := time.Now(); ctx.Err() == nil; rested = yieldToEventLoop(rested) {
				var prime *Prime
				p, found := try()
				if found {
					prime = newPrime(p)
				}
				select {
				case outcomes <- prime:
				case <-ctx.Done():
					p.Erase()
				}
			}
		})
	}
	return outcomes, func() {
		cancel()
		workers.Wait()
	}
}

// yieldToEventLoop lets a browser run, which it does only while every goroutine
// sleeps. It takes and returns the time of the last rest.
func yieldToEventLoop(rested time.Time) time.Time {
	if runtime.GOOS != "js" || time.Since(rested) < 40*time.Millisecond {
		return rested
	}
	time.Sleep(2 * time.Millisecond)
	return time.Now()
}
