// Package lockstep carries a protocol's messages between parties in one
// goroutine, without envelopes or echoes, to measure and to test the rounds alone.
package lockstep

import (
	"bytes"
	"errors"
	"io"

	"github.com/tutti/tutti/ceremony"
)

// Cost is what a run sent once its session was agreed.
type Cost struct {
	// Rounds includes each echo that cannot travel with a round.
	Rounds int
	// Bytes counts a broadcast once, and nothing that a party sends to itself.
	Bytes int
}

// A Run is all parties of one session.
type Run struct {
	Cost
	// Inboxes contains the latest round by recipient and sender. Tests may alter it.
	Inboxes [][]ceremony.Message
	// Errs contains each party's failure. The first step with one is the last.
	Errs []error

	parties []ceremony.Protocol
	rounds  []ceremony.Round
	session ceremony.Session
	next    int
}

// Start prepares a run, and exchanges the greetings of a [ceremony.Greeter].
func Start(id [32]byte, rand io.Reader, parties ...ceremony.Protocol) *Run {
	r := &Run{
		Inboxes: make([][]ceremony.Message, len(parties)), Errs: make([]error, len(parties)),
		parties: parties, rounds: parties[0].Plan().Rounds, session: ceremony.Session{ID: id, Rand: rand}, next: 1,
	}
	if _, ok := parties[0].(ceremony.Greeter); !ok {
		return r
	}
	greetings := make([][]byte, len(parties))
	r.each(func(self int) (err error) {
		greetings[self], err = parties[self].(ceremony.Greeter).Greeting()
		return err
	})
	r.each(func(self int) (err error) {
		r.next, err = parties[self].(ceremony.Greeter).Meet(self, greetings)
		if r.next > 1 {
			r.Inboxes[self] = make([]ceremony.Message, len(parties))
		}
		return err
	})
	return r
}

// Err joins the parties' failures.
func (r *Run) Err() error { return errors.Join(r.Errs...) }

func (r *Run) each(do func(self int) error) {
	if r.Err() != nil {
		return
	}
	for self := range r.parties {
		r.session.Self = self
		r.Errs[self] = do(self)
	}
}

// Through plays up to and including a round.
func (r *Run) Through(round int) *Run {
	for ; r.next <= min(round, len(r.rounds)) && r.Err() == nil; r.next++ {
		inboxes := make([][]ceremony.Message, len(r.parties))
		r.each(func(self int) error {
			out, err := r.parties[self].Round(r.session, r.next, r.Inboxes[self])
			r.deliver(self, out, inboxes)
			return err
		})
		r.Inboxes = inboxes
		r.Rounds++
		if echo := r.rounds[r.next-1].Echo; echo == ceremony.EchoFirst || echo == ceremony.EchoWithNext && r.next == len(r.rounds) {
			r.Rounds++
		}
	}
	return r
}

func (r *Run) deliver(from int, out ceremony.Outbox, inboxes [][]ceremony.Message) {
	r.Bytes += len(out.Broadcast)
	for to := range inboxes {
		message := ceremony.Message{Broadcast: bytes.Clone(out.Broadcast)}
		if out.Direct != nil {
			message.Direct = bytes.Clone(out.Direct[to])
		}
		if inboxes[to] = append(inboxes[to], message); to != from {
			r.Bytes += len(message.Direct)
		}
	}
}

// Finish plays what is left, and returns [Run.Err].
func (r *Run) Finish() error {
	r.Through(len(r.rounds))
	r.each(func(self int) error { return r.parties[self].Finish(r.session, r.Inboxes[self]) })
	for _, party := range r.parties {
		party.Discard()
	}
	return r.Err()
}
