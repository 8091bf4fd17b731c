package compare

import (
	"cmp"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/tutti/tutti/ceremony"
)

// A tap notes what a protocol sends.
type tap struct {
	ceremony.Protocol
	sent *[]Message
}

func (t tap) Round(session ceremony.Session, round int, in []ceremony.Message) (ceremony.Outbox, error) {
	out, err := t.Protocol.Round(session, round, in)
	if len(out.Broadcast) > 0 {
		*t.sent = append(*t.sent, Message{session.Self, Everyone, len(out.Broadcast)})
	}
	for to, direct := range out.Direct {
		if to != session.Self && len(direct) > 0 {
			*t.sent = append(*t.sent, Message{session.Self, to, len(direct)})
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

func tapped(protocol ceremony.Protocol, sent *[]Message) ceremony.Protocol {
	if greeter, ok := protocol.(ceremony.Greeter); ok {
		return greetingTap{greeter, tap{protocol, sent}}
	}
	return tap{protocol, sent}
}

// A recorder plays the parties of one run in turn, so that each is timed alone.
type recorder struct {
	group
	channel *ceremony.Channel
	runs    []*ceremony.Run
	at      Progress
	sent    []Message
}

// record runs a protocol to its end, and returns its parties for their results.
func record[P ceremony.Protocol](g group, phase string, parties int, newParty func(self int) P) ([]P, Trace, error) {
	r := &recorder{group: g, channel: ceremony.NewChannel([]byte(rand.Text())), at: Progress{Phase: phase}}
	defer func() {
		for _, run := range r.runs {
			run.Stop()
		}
	}()
	protocols, hellos, greeting := make([]P, parties), make([][]byte, parties), make([]time.Duration, parties)
	for self, config := range r.configs(parties) {
		began := time.Now()
		protocols[self] = newParty(self)
		run, out, err := ceremony.Start(config, tapped(protocols[self], &r.sent))
		if err != nil {
			return nil, Trace{}, err
		}
		r.runs, hellos[self], greeting[self] = append(r.runs, run), out[0], time.Since(began)
	}
	trace, err := r.play(hellos)
	if err != nil {
		return nil, Trace{}, cmp.Or(g.ctx.Err(), err)
	}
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

func (r *recorder) play(envelopes [][]byte) (trace Trace, err error) {
	for {
		var round Round
		answers := make([][]byte, len(r.runs))
		r.sent = []Message{}
		for self := range r.runs {
			r.at = Progress{Phase: r.at.Phase, Round: len(trace.Rounds) + 1, Party: self}
			r.report(r.at)
			began := time.Now()
			if answers[self], err = r.deliver(self, envelopes); err != nil {
				return trace, err
			}
			round.Compute = append(round.Compute, time.Since(began))
			round.Envelopes = append(round.Envelopes, len(answers[self]))
		}
		if !slices.ContainsFunc(r.runs, func(run *ceremony.Run) bool { return !run.Done() }) {
			trace.Finish = round.Compute
			return trace, nil
		}
		round.Messages = r.sent
		trace.Rounds, envelopes = append(trace.Rounds, round), answers
	}
}

// deliver hands a party the others' envelopes, and returns its next, or nil at the end.
func (r *recorder) deliver(self int, envelopes [][]byte) ([]byte, error) {
	var answers [][]byte
	for from, envelope := range envelopes {
		if from == self {
			continue
		}
		letter, err := r.channel.Open(envelope)
		if err = cmp.Or(r.ctx.Err(), err); err != nil {
			return nil, err
		}
		out, err := r.runs[self].Receive(letter)
		if err != nil {
			return nil, err
		}
		answers = append(answers, out...)
	}
	switch {
	case r.runs[self].Done():
		return nil, nil
	case len(answers) != 1:
		return nil, errors.New("the parties fell out of step")
	}
	return answers[0], nil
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
