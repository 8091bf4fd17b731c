// Package drive makes a [ceremony.Protocol] of a scheme's rounds, and runs each once, in order.
package drive

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/ceremony"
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

// New takes the error from checking the arguments. With one, engine is ignored.
func New(plan ceremony.Plan, engine Engine, err error) Driver {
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
