package drive

import (
	"errors"

	"github.com/tutti/tutti/internal/base/custody"
	"github.com/tutti/tutti/internal/base/wire"
)

// A Pausable is a [ceremony.Suspender]. Its engine must be [Stateful].
type Pausable struct{ Driver }

// A Stateful engine can be saved between rounds.
type Stateful interface {
	Engine
	// Save returns single-use secrets in the clear. Erase follows.
	Save() ([]byte, error)
	// Load trusts the state, which a one-time key has authenticated.
	Load(state []byte) error
}

type paused struct {
	_      struct{} `cbor:",toarray"`
	Rounds int
	State  []byte
}

// Suspend implements [ceremony.Suspender].
func (p Pausable) Suspend(permit custody.Permit) ([]byte, error) {
	permit.Require()
	engine, running := p.engine.(Stateful)
	if !running {
		return nil, ErrOutOfOrder
	}
	defer p.Discard()
	state, err := engine.Save()
	if err != nil {
		return nil, err
	}
	defer clear(state)
	return wire.Marshal(paused{Rounds: p.done, State: state}), nil
}

// Resume implements [ceremony.Suspender].
func (p Pausable) Resume(permit custody.Permit, state []byte) error {
	permit.Require()
	engine, running := p.engine.(Stateful)
	if !running || p.done > 0 {
		return errors.Join(p.plan.Err, ErrOutOfOrder)
	}
	var saved paused
	if err := wire.Unmarshal(state, &saved); err != nil {
		return err
	}
	defer clear(saved.State)
	p.done = saved.Rounds
	return engine.Load(saved.State)
}
