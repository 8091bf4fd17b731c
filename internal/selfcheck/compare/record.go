package compare

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/memnet"
)

// A tap notes what a protocol sends.
type tap struct {
	ceremony.Protocol
	note func(Message)
}

func (t tap) Round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	out, err := t.Protocol.Round(session, round, in)
	if len(out.Broadcast) > 0 {
		t.note(Message{session.Self, Everyone, len(out.Broadcast)})
	}
	for to, direct := range out.Direct {
		if to != session.Self && len(direct) > 0 {
			t.note(Message{session.Self, to, len(direct)})
		}
	}
	return out, err
}

type greetingTap struct {
	ceremony.Greeter
	tap tap
}

func (t greetingTap) Round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	return t.tap.Round(session, round, in)
}

func tapped(protocol ceremony.Protocol, note func(Message)) ceremony.Protocol {
	if greeter, ok := protocol.(ceremony.Greeter); ok {
		return greetingTap{greeter, tap{protocol, note}}
	}
	return tap{protocol, note}
}

// A recorder plays the parties of one run in turn, so that each is timed alone.
type recorder struct {
	group
	channel *ceremony.Channel
	runs    []*ceremony.Run
	at      Progress
	// rounds ends with the exchange under way.
	rounds []Round
}

// record runs a protocol to its end, and returns its parties for their results.
func record[P ceremony.Protocol](g group, phase string, parties int, newParty func(self int) P) ([]P, Trace, error) {
	r := &recorder{group: g, channel: ceremony.NewChannel([]byte(rand.Text())), at: Progress{Phase: phase}}
	defer func() {
		for _, run := range r.runs {
			run.Stop()
		}
	}()
	configs, protocols, greeting := r.configs(parties), make([]P, parties), make([]time.Duration, parties)
	start := func(self int) ([][]byte, error) {
		began := time.Now()
		protocols[self] = newParty(self)
		run, out, err := ceremony.Start(configs[self], tapped(protocols[self], r.note))
		if err == nil {
			r.runs, greeting[self] = append(r.runs, run), time.Since(began)
		}
		return out, err
	}
	if err := (memnet.Network{Parties: parties, Start: start, Receive: r.receive}).Run(); err != nil {
		return nil, Trace{}, cmp.Or(g.ctx.Err(), err)
	}
	if slices.ContainsFunc(r.runs, func(run *ceremony.Run) bool { return !run.Done() }) {
		return nil, Trace{}, errors.New("the parties fell out of step")
	}
	last := len(r.rounds) - 1
	trace := Trace{Rounds: r.rounds[:last], Finish: r.rounds[last].Compute}
	trace.delay(greeting)
	return protocols, trace, nil
}

func (r *recorder) configs(parties int) []ceremony.Config {
	configs, ids := make([]ceremony.Config, parties), make([]ceremony.ID, parties)
	for i := range configs {
		configs[i] = ceremony.Config{Channel: r.channel, Self: ceremony.NewIdentity(random()), Parties: ids, Spread: r.spread}
		ids[i] = configs[i].Self.ID()
	}
	return configs
}

// spread stays on one core, so that times do not depend on how many there are.
func (r *recorder) spread(_ string, steps int, do func(step int)) error {
	for step := range steps {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		do(step)
		r.at.Done, r.at.Total = step+1, steps
		r.report(r.at)
	}
	return nil
}

// receive times a party's opening and answering of another's envelope.
func (r *recorder) receive(hop memnet.Hop) ([][]byte, error) {
	if hop.From == hop.To {
		return nil, nil
	}
	if n := len(r.runs); hop.Step == len(r.rounds) {
		r.rounds = append(r.rounds, Round{Compute: make([]time.Duration, n), Messages: []Message{}, Envelopes: make([]int, n)})
	}
	if r.at.Round != hop.Step+1 || r.at.Party != hop.To {
		r.at = Progress{Phase: r.at.Phase, Round: hop.Step + 1, Party: hop.To}
		r.report(r.at)
	}
	round, began := &r.rounds[hop.Step], time.Now()
	letter, err := r.channel.Open(hop.Envelope)
	if err = cmp.Or(r.ctx.Err(), err); err != nil {
		return nil, err
	}
	out, err := r.runs[hop.To].Receive(letter)
	round.Compute[hop.To] += time.Since(began)
	for _, envelope := range out {
		round.Envelopes[hop.To] += len(envelope)
	}
	return out, err
}

func (r *recorder) note(sent Message) {
	round := &r.rounds[len(r.rounds)-1]
	round.Messages = append(round.Messages, sent)
}

// wantsAnother repeats quick runs. A first run may have built tables, and so gets more leeway.
func wantsAnother(samples int, spent time.Duration) bool {
	return samples == 0 || samples == 1 && spent < 300*time.Millisecond || samples < 9 && spent < 40*time.Millisecond
}

// median is [record], repeated while that is cheap. The parties are those of the last run.
func median[P ceremony.Protocol](g group, phase string, parties int, newParty func(self int) P) (last []P, _ Trace, err error) {
	var samples []Trace
	for began := time.Now(); wantsAnother(len(samples), time.Since(began)); {
		var trace Trace
		if last, trace, err = record(g, phase, parties, newParty); err != nil {
			return nil, trace, err
		}
		samples = append(samples, trace)
	}
	slices.SortFunc(samples, func(a, b Trace) int { return cmp.Compare(a.Work(), b.Work()) })
	return last, samples[(len(samples)-1)/2], nil
}

func random() (block [32]byte) {
	rand.Read(block[:])
	return block
}
