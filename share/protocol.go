package share

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
)

// protocol is the side that Keygen, Refresh and Reshare show to a ceremony.
type protocol struct {
	plan   ceremony.Plan
	engine engine // nil if the arguments were refused
	public *Public
	share  *Share
}

// An engine runs the rounds on one curve, and keeps the state between them.
type engine interface {
	round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error)
	finish(session ceremony.Session, in []ceremony.Message) (*Public, *Share, error)
	erase()
	save() []byte
	load(data []byte) error
}

var errOutOfOrder = errors.New("a round was run out of order")

func newProtocol(s *setup) protocol {
	g, err := arithmeticOf(s.curve)
	if err != nil {
		return refused(s.kind, len(s.roles), err)
	}
	return protocol{engine: g.newEngine(s), plan: ceremony.Plan{
		Name:    fmt.Sprintf("share/%s/%s/1", s.curve, s.kind),
		Parties: len(s.roles),
		Terms:   s.terms(),
		Rounds: []ceremony.Round{
			{MaxBroadcast: len(commitment{}), Echo: ceremony.EchoFirst},
			// The echoed commitments fix the openings, and those fix the proofs.
			// The limit is the same for all thresholds, so that a party with
			// another one is told just that.
			{MaxBroadcast: maxOpeningSize(g.PointSize()), MaxDirect: g.ScalarSize(), Echo: ceremony.EchoNone},
			{MaxBroadcast: g.ScalarSize(), Echo: ceremony.EchoNone},
		},
	}}
}

// refused returns a protocol with which no run starts.
func refused(k kind, parties int, err error) protocol {
	return protocol{plan: ceremony.Plan{Name: "share/" + string(k), Parties: parties, Rounds: []ceremony.Round{{}}, Err: err}}
}

// Err says why the arguments are refused, if they are. No run then starts.
func (p *protocol) Err() error { return p.plan.Err }

// Public returns the new group's data, or nil until the run is done.
func (p *protocol) Public() *Public { return p.public }

// Share returns this party's new share. It is nil until the run is done, and
// stays nil for a party that only deals.
func (p *protocol) Share() *Share { return p.share }

// Plan implements [ceremony.Protocol].
func (p *protocol) Plan() ceremony.Plan { return p.plan }

// Round implements [ceremony.Protocol].
func (p *protocol) Round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	if p.plan.Err != nil {
		return ceremony.Outbox{}, p.plan.Err
	}
	return p.engine.round(session, round, in)
}

// Finish implements [ceremony.Protocol].
func (p *protocol) Finish(session ceremony.Session, in []ceremony.Message) error {
	if p.plan.Err != nil {
		return p.plan.Err
	}
	public, share, err := p.engine.finish(session, in)
	if err == nil {
		p.public, p.share = public, share
	}
	return err
}

// Discard implements [ceremony.Protocol].
func (p *protocol) Discard() {
	if p.engine != nil {
		p.engine.erase()
	}
}

// Suspend implements [ceremony.Suspender].
func (p *protocol) Suspend(permit custody.Permit) ([]byte, error) {
	permit.Require()
	if p.plan.Err != nil {
		return nil, p.plan.Err
	}
	defer p.engine.erase()
	return p.engine.save(), nil
}

// Resume implements [ceremony.Suspender].
func (p *protocol) Resume(permit custody.Permit, state []byte) error {
	permit.Require()
	if p.plan.Err != nil {
		return p.plan.Err
	}
	return p.engine.load(state)
}

// Format prints a placeholder.
func (p protocol) Format(f fmt.State, _ rune) { fmt.Fprintf(f, "%s(hidden)", p.plan.Name) }
