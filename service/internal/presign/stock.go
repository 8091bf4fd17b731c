// Package presign makes presignatures in the background, one at a time, for the
// keys, paths and quorums with which a signer has lately proposed to sign.
package presign

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/service/internal/attempt"
	"github.com/tutti/tutti/service/internal/call"
	"github.com/tutti/tutti/share/derive"
)

const (
	// maxPools bounds the keys, paths and quorums for which a signer presigns.
	maxPools = 64
	// maxLent bounds the presignatures that are kept for any one signer to call for.
	maxLent = 4096
)

// Config is a stock's settings.
type Config struct {
	Self ceremony.ID
	// Count is how many are kept ready in each pool. With 0, none is made for a peer either.
	Count   int
	Key     func(name string) (*home.Signer, error)
	Carrier *attempt.Carrier
	Send    func(to ceremony.ID, f *Frame)
	Log     *slog.Logger
}

// A Stock is safe for concurrent use.
type Stock struct {
	config Config
	ctx    context.Context
	busy   sync.WaitGroup
	wake   chan struct{}

	mu    sync.Mutex
	pools []*pool // the most recently used last
	// lent holds, oldest first, those that an attempt proposed by that signer may use.
	lent map[ceremony.ID][]loan
	runs map[attempt.Name]*run
}

type loan struct {
	*schemes.Presignature
	key *home.Signer
}

type pool struct {
	name    string
	key     *home.Signer
	path    derive.Path
	signers []int
	ready   []*schemes.Presignature
}

// Start works until ctx ends.
func Start(ctx context.Context, config Config) *Stock {
	s := &Stock{config: config, ctx: ctx, wake: make(chan struct{}, 1), lent: map[ceremony.ID][]loan{}, runs: map[attempt.Name]*run{}}
	s.busy.Go(s.refill)
	return s
}

// Wait returns once the context has ended, and all runs with it.
func (s *Stock) Wait() { s.busy.Wait() }

// Count is how many this signer could use.
func (s *Stock) Count() (ready int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, pool := range s.pools {
		ready += len(pool.ready)
	}
	return ready
}

// Reserve returns the id of one that [Stock.Claim] will give out, or nil. It has more made either way.
func (s *Stock) Reserve(r *call.Decoded, signers []int) (id []byte) {
	path, ok := r.Work.Presignable()
	if !ok || !r.Key.Scheme.Presigns || s.config.Count == 0 || len(signers) < 2 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	used := &pool{name: fmt.Sprintf("%q %x %v %v", r.Key.Name, r.Key.Transcript, path, signers), key: r.Key, path: path, signers: signers}
	if i := slices.IndexFunc(s.pools, func(known *pool) bool { return known.name == used.name }); i >= 0 {
		used = s.pools[i]
		s.pools = slices.Delete(s.pools, i, i+1)
	}
	s.drop(func(old *pool) bool {
		return old.key.Name == r.Key.Name && !bytes.Equal(old.key.Transcript, r.Key.Transcript) || len(s.pools) >= maxPools && old == s.pools[0]
	})
	if s.pools = append(s.pools, used); len(used.ready) > 0 {
		id = new(used.ready[0].ID())[:]
		s.lend(s.config.Self, loan{used.ready[0], r.Key})
		used.ready = used.ready[1:]
	}
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return id
}

func (s *Stock) lend(to ceremony.ID, l loan) {
	if s.lent[to] = append(s.lent[to], l); len(s.lent[to]) > maxLent {
		s.lent[to][0].Discard()
		s.lent[to] = slices.Delete(s.lent[to], 0, 1)
	}
}

// Claim gives out a job's presignature once. It is nil if the job names none, and an error if it cannot be used.
func (s *Stock) Claim(job *attempt.Job) (*schemes.Presignature, error) {
	if len(job.Presignature) == 0 {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.lent[job.By], func(l loan) bool { return bytes.Equal(new(l.ID())[:], job.Presignature) }); i >= 0 {
		claimed := s.lent[job.By][i].Presignature
		s.lent[job.By] = slices.Delete(s.lent[job.By], i, i+1)
		if _, ok := job.Request.Work.Presignable(); ok {
			return claimed, nil
		}
		claimed.Discard()
	}
	return nil, errUnusable
}

func (s *Stock) drop(isUnwanted func(*pool) bool) {
	var kept []*pool
	for _, pool := range s.pools {
		if !isUnwanted(pool) {
			kept = append(kept, pool)
			continue
		}
		for _, presignature := range pool.ready {
			presignature.Discard()
		}
	}
	s.pools = kept
}

// Forget drops all that were made with these signers, one of whom may have restarted.
func (s *Stock) Forget(key string, signers []int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(func(pool *pool) bool { return pool.key.Name == key && slices.Equal(pool.signers, signers) })
}

// DropOutdated erases those of an earlier epoch. They cannot sign, but a whole one gives
// the key, so a half must not outlive the refresh that answers a theft of the other.
func (s *Stock) DropOutdated() {
	verdicts := map[*home.Signer]bool{}
	isOutdated := func(key *home.Signer) bool {
		if _, known := verdicts[key]; !known {
			current, err := s.config.Key(key.Name)
			verdicts[key] = err != nil || !bytes.Equal(current.Transcript, key.Transcript)
		}
		return verdicts[key]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(func(pool *pool) bool { return isOutdated(pool.key) })
	for signer, loans := range s.lent {
		s.lent[signer] = slices.DeleteFunc(loans, func(l loan) bool {
			if isOutdated(l.key) {
				l.Discard()
			}
			return isOutdated(l.key)
		})
	}
}
