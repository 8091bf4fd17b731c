package presign

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/schemes"
	"github.com/tutti/tutti/service/internal/attempt"
)

const (
	patience = time.Minute
	// maxFollowed bounds the runs that one peer has this signer do at once.
	maxFollowed = 2
)

var errUnusable = errors.New("it cannot use that presignature")

// A Frame starts a run, or without a Key says that its sender has left it.
type Frame struct {
	Name    attempt.Name `cbor:"1,keyasint"`
	Key     string       `cbor:"2,keyasint,omitempty"`
	Shares  []byte       `cbor:"3,keyasint,omitempty"`
	Path    []uint32     `cbor:"4,keyasint,omitempty"`
	Signers []int        `cbor:"5,keyasint,omitempty"`
}

type run struct {
	by      ceremony.ID
	signers []ceremony.ID
	stop    context.CancelFunc
}

func (s *Stock) refill() {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.wake:
		}
		for next := s.lacking(); next != nil && s.ctx.Err() == nil; next = s.lacking() {
			s.fill(next)
		}
	}
}

func (s *Stock) lacking() *pool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, pool := range slices.Backward(s.pools) {
		if len(pool.ready) < s.config.Count {
			return pool
		}
	}
	return nil
}

func (s *Stock) fill(wanted *pool) {
	start := &Frame{Key: wanted.key.Name, Shares: wanted.key.Transcript, Path: wanted.path, Signers: wanted.signers}
	hedge.Read(start.Name[:])
	s.mu.Lock()
	ctx := s.open(s.config.Self, wanted.key, start)
	s.mu.Unlock()
	s.tell(wanted.key, wanted.signers, start)
	made := s.run(ctx, wanted.key, start)
	s.mu.Lock()
	defer s.mu.Unlock()
	if made != nil && slices.Contains(s.pools, wanted) {
		wanted.ready = append(wanted.ready, made)
		return
	}
	made.Discard()
	s.drop(func(pool *pool) bool { return pool == wanted }) // until it is used again
}

func (s *Stock) open(by ceremony.ID, key *home.Signer, start *Frame) context.Context {
	ctx, stop := context.WithCancel(s.ctx)
	s.runs[start.Name] = &run{by, key.Identities(start.Signers), stop}
	return ctx
}

func (s *Stock) tell(key *home.Signer, signers []int, f *Frame) {
	for _, id := range key.Identities(signers) {
		if id != s.config.Self {
			s.config.Send(id, f)
		}
	}
}

// Deliver takes a frame from a member of some key.
func (s *Stock) Deliver(from ceremony.ID, f *Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r := s.runs[f.Name]; r != nil || f.Key == "" {
		if r != nil && f.Key == "" && slices.Contains(r.signers, from) {
			r.stop()
		}
		return
	}
	followed := 0
	for _, r := range s.runs {
		if r.by == from {
			followed++
		}
	}
	key, err := s.config.Key(f.Key)
	if err != nil || s.config.Count == 0 || followed >= maxFollowed || !key.Scheme.Presigns || !bytes.Equal(f.Shares, key.Transcript) ||
		!key.IsQuorum(f.Signers) || !slices.Contains(key.Identities(f.Signers), from) || !slices.Contains(f.Signers, key.Place) {
		s.config.Send(from, &Frame{Name: f.Name})
		return
	}
	ctx := s.open(from, key, f)
	s.busy.Go(func() {
		if made := s.run(ctx, key, f); made != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.lend(from, loan{made, key})
		}
	})
}

// run returns nil on any failure.
func (s *Stock) run(ctx context.Context, key *home.Signer, start *Frame) *schemes.Presignature {
	name := transcript.Sum("tutti/service/presign", start.Name[:]) // which no peer can make that of a signing run
	run := key.Presign(attempt.Setting(ctx, key, name), start.Signers, start.Path)
	err := s.config.Carrier.Carry(ctx, key, name, run, patience)
	s.mu.Lock()
	s.runs[start.Name].stop()
	delete(s.runs, start.Name)
	s.mu.Unlock()
	if err == nil {
		return run.Presignature()
	}
	run.Drop()
	if s.ctx.Err() == nil {
		s.config.Log.Warn("presigning failed", "key", key.Name, "error", err)
	}
	s.tell(key, start.Signers, &Frame{Name: start.Name})
	return nil
}
