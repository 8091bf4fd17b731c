package home

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/fault"
	"github.com/tutti/tutti/internal/home/roster"
)

// A Run is a ceremony among members, whose failures name them. Its driver carries
// the envelopes, and sends those that come with an error too. It is not safe for concurrent use.
type Run struct {
	// Run is nil before Start, and after Drop.
	*ceremony.Run
	Members []roster.Peer

	config      ceremony.Config
	newProtocol func() (ceremony.Protocol, error)
	// record, if set, stores what a failure calls for before anyone hears of it.
	record func(*ceremony.Error) error
}

// A Setting is what a driver adds to a run.
type Setting struct {
	Channel *ceremony.Channel
	Terms   []ceremony.Term
	Spread  ceremony.Spread
}

// NewRun prepares a run. newProtocol is called for its start, and again whenever it is resumed.
func (h *Home) NewRun(setting Setting, members []roster.Peer, newProtocol func() (ceremony.Protocol, error)) *Run {
	config := ceremony.Config{Channel: setting.Channel, Self: h.identity, Terms: setting.Terms, Spread: setting.Spread}
	for _, member := range members {
		config.Parties = append(config.Parties, member.Identity)
	}
	return &Run{Members: members, config: config, newProtocol: newProtocol}
}

// Start returns the first envelopes.
func (r *Run) Start() (out [][]byte, err error) {
	protocol, err := r.newProtocol()
	if err == nil {
		r.Run, out, err = ceremony.Start(r.config, protocol)
	}
	return out, r.explain(err)
}

// Begun reports whether Start or Resume has been called. Like Running and Drop, it takes a nil run.
func (r *Run) Begun() bool { return r != nil && r.Run != nil }

// Running reports whether the run has begun, and has no result yet.
func (r *Run) Running() bool { return r.Begun() && !r.Done() }

// Drop erases the secrets of an unfinished run, and forgets it.
func (r *Run) Drop() {
	if r.Begun() {
		r.Stop()
		r.Run = nil
	}
}

// Receive takes a letter of the run's channel.
func (r *Run) Receive(letter ceremony.Letter) ([][]byte, error) {
	out, err := r.Run.Receive(letter)
	return out, r.explain(err)
}

// ReceiveEnvelope ignores one that belongs to another run.
func (r *Run) ReceiveEnvelope(envelope []byte) (out [][]byte, err error) {
	if letter, foreign := r.config.Channel.Open(envelope); foreign == nil {
		out, err = r.Receive(letter)
	}
	return out, err
}

// MissingNames lists the members for whom the run waits.
func (r *Run) MissingNames() []string {
	if !r.Running() {
		return nil
	}
	return roster.NamesAt(r.Members, r.Missing())
}

// Save returns the state of a running run, with its secrets, and carries on from that same state.
func (r *Run) Save(permit custody.Permit) ([]byte, error) {
	if !r.Running() {
		return nil, nil
	}
	state, err := r.Suspend(permit)
	if err != nil {
		return nil, err
	}
	return state, r.Resume(permit, state)
}

// Resume takes what Save returned.
func (r *Run) Resume(permit custody.Permit, state []byte) error {
	if len(state) == 0 {
		return nil
	}
	protocol, err := r.newProtocol()
	if err == nil {
		r.Run, err = ceremony.Resume(permit, r.config, protocol, state)
	}
	return err
}

// explain restates a failure with names in place of party indices.
func (r *Run) explain(err error) error {
	failure, ok := errors.AsType[*ceremony.Error](err)
	if !ok {
		return err
	}
	named := r.name(failure)
	if r.record == nil {
		return named
	}
	if err := r.record(failure); err != nil {
		e := fault.Local.Errorf("%w; the ban could not be stored: %w", named, err)
		e.Culprits = named.Culprits
		return e
	}
	return named
}

func (r *Run) name(failure *ceremony.Error) *fault.Error {
	switch failure.Class {
	case ceremony.Blamed:
		return fault.Blame(roster.NamesAt(r.Members, failure.Culprits), failure.Err)
	case ceremony.Locked:
		return fault.Refused.Errorf("the key is %w: %w", ErrLocked, failure.Err)
	case ceremony.Banned:
		return fault.Blame(roster.NamesAt(r.Members, failure.Culprits), Banning(failure.Err))
	}
	if own, ok := errors.AsType[*fault.Error](failure); ok {
		return own // the vault's, from within the run
	}
	if term, ok := errors.AsType[*ceremony.TermError](failure); ok {
		return fault.Refused.Errorf("%s started the run with a different %s, so nothing was signed", r.Members[term.Party].Name, term.Term)
	}
	return fault.Refused.Errorf("the run was abandoned: %w", failure)
}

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
