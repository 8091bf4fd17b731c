package cosign

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/custody"
	"github.com/tutti/tutti/internal/wire"
)

// ErrOutOfOrder is the mistake of a caller that drives the rounds itself.
var ErrOutOfOrder = errors.New("each round runs once, in order, and none after a failure")

// An Engine is one party's rounds. It is called in order, with a message from
// each party, and not after a failure.
type Engine interface {
	Round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error)
	Finish(session ceremony.Session, in []ceremony.Message) error
	Erase()
}

// A Driver makes a [ceremony.Protocol] of an engine. Its copies share one
// position in the run, so none can run a round again.
type Driver struct{ *driving }

type driving struct {
	plan   ceremony.Plan
	engine Engine // nil once the run is over
	done   int    // rounds; -1 until a greeter has met the others
}

// Drive takes the error from checking the arguments. With one, engine is ignored.
func Drive(plan ceremony.Plan, engine Engine, err error) Driver {
	if err != nil {
		engine = nil
	}
	plan.Err = err
	d := Driver{&driving{plan: plan, engine: engine}}
	if _, greets := engine.(greeting); greets {
		d.done = -1
	}
	return d
}

// EngineOf returns nil once the run is over.
func EngineOf(d Driver) Engine { return d.engine }

// Err returns why the run cannot start, if it cannot.
func (d Driver) Err() error { return d.plan.Err }

// Plan implements [ceremony.Protocol].
func (d Driver) Plan() ceremony.Plan { return d.plan }

// Format prints a placeholder.
func (Driver) Format(f fmt.State, _ rune) { fmt.Fprint(f, "a run (hidden)") }

func (d Driver) expect(round int, in []ceremony.Message) error {
	switch {
	case d.plan.Err != nil:
		return d.plan.Err
	case d.engine == nil || round < 1 || round != d.done+1:
		return ErrOutOfOrder
	case round > 1 && len(in) != d.plan.Parties:
		return errors.New("a round takes one message from each party")
	}
	d.done++
	return nil
}

// Round implements [ceremony.Protocol].
func (d Driver) Round(session ceremony.Session, round int, in []ceremony.Message) (out ceremony.Outbox, err error) {
	if err = d.expect(round, in); err == nil && round > len(d.plan.Rounds) {
		err = ErrOutOfOrder
	}
	if err == nil {
		out, err = d.engine.Round(session, round, in)
	}
	if err != nil {
		d.Discard()
		return ceremony.Outbox{}, err
	}
	return out, nil
}

// Finish implements [ceremony.Protocol].
func (d Driver) Finish(session ceremony.Session, in []ceremony.Message) error {
	defer d.Discard()
	if err := d.expect(len(d.plan.Rounds)+1, in); err != nil {
		return err
	}
	return d.engine.Finish(session, in)
}

// Discard implements [ceremony.Protocol].
func (d Driver) Discard() {
	if d.engine != nil {
		d.engine.Erase()
		d.engine = nil
	}
}

// A Greeter is a [ceremony.Greeter]. Its engine must have the two further methods.
type Greeter struct{ Driver }

type greeting interface {
	Greeting() ([]byte, error)
	Meet(self int, greetings [][]byte) (round int, err error)
}

func (g Greeter) beforeMeeting(do func(greeting) error) error {
	engine, running := g.engine.(greeting)
	err := cmp.Or(g.plan.Err, ErrOutOfOrder)
	if running && g.done < 0 {
		err = do(engine)
	}
	if err != nil {
		g.Discard()
	}
	return err
}

// Greeting implements [ceremony.Greeter].
func (g Greeter) Greeting() (own []byte, err error) {
	err = g.beforeMeeting(func(engine greeting) (err error) {
		own, err = engine.Greeting()
		return err
	})
	return own, err
}

// Meet implements [ceremony.Greeter].
func (g Greeter) Meet(self int, greetings [][]byte) (first int, err error) {
	err = g.beforeMeeting(func(engine greeting) (err error) {
		first, err = engine.Meet(self, greetings)
		g.done = first - 1
		return err
	})
	return first, err
}

// A Pausable is a [ceremony.Suspender]. Its engine must be [Stateful].
type Pausable struct{ Driver }

// A Stateful engine keeps all that it learns in one structure.
type Stateful interface {
	Engine
	// State returns a pointer to that structure, for CBOR.
	State() any
}

type paused struct {
	_      struct{} `cbor:",toarray"`
	Rounds int
	State  []byte
}

// Suspend implements [ceremony.Suspender].
func (p Pausable) Suspend(custody.Permit) ([]byte, error) {
	engine, running := p.engine.(Stateful)
	if !running {
		return nil, ErrOutOfOrder
	}
	defer p.Discard()
	state := wire.Marshal(engine.State())
	defer clear(state)
	return wire.Marshal(paused{Rounds: p.done, State: state}), nil
}

// Resume implements [ceremony.Suspender]. It trusts the state, which a one-time key has authenticated.
func (p Pausable) Resume(_ custody.Permit, state []byte) error {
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
	return wire.Unmarshal(saved.State, engine.State())
}

// Malformed blames a party for a message that does not parse.
func Malformed(party int, cause error) error {
	return ceremony.Blame(fmt.Errorf("%w: %w", ceremony.ErrMalformed, cause), party)
}

// Decode parses a party's message.
func Decode[T any](party int, data []byte) (message T, err error) {
	if err := wire.Unmarshal(data, &message); err != nil {
		return message, Malformed(party, err)
	}
	return message, nil
}

// ExpectSilence blames a party that spoke in a round where it has nothing to say.
func ExpectSilence(party int, message ceremony.Message) error {
	if len(message.Broadcast)+len(message.Direct) > 0 {
		return Malformed(party, errors.New("it should be empty"))
	}
	return nil
}
