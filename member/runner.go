package member

import (
	"context"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/custody"
)

// A runner holds the ceremony inside an activity.
type runner[P ceremony.Protocol] struct {
	task        *task
	channel     *ceremony.Channel
	members     []Peer
	terms       []ceremony.Term
	newProtocol func() (P, error)

	protocol P
	run      *ceremony.Run // nil before the start, and after a saved result
}

func (r *runner[P]) config() ceremony.Config {
	config := ceremony.Config{Channel: r.channel, Self: r.task.member.identity, Terms: r.terms}
	config.Spread = func(stage string, steps int, do func(step int)) error {
		if r.task.spread == nil { // a run of one party finishes as it starts
			return spreadOverCores(context.Background(), nil)(stage, steps, do)
		}
		return r.task.spread(stage, steps, do)
	}
	for _, member := range r.members {
		config.Parties = append(config.Parties, member.Identity)
	}
	return config
}

func (r *runner[P]) start() (err error) {
	if r.protocol, err = r.newProtocol(); err != nil {
		return err
	}
	var out [][]byte
	r.run, out, err = ceremony.Start(r.config(), r.protocol)
	r.task.postEnvelopes(out)
	return err
}

func (r *runner[P]) resume(state []byte) (err error) {
	if len(state) == 0 {
		return nil
	}
	if r.protocol, err = r.newProtocol(); err == nil {
		r.run, err = ceremony.Resume(custody.Grant(), r.config(), r.protocol, state)
	}
	return err
}

func (r *runner[P]) running() bool { return r.run != nil && !r.run.Done() }

// receive reports whether the letter finished the run.
func (r *runner[P]) receive(letter ceremony.Letter) (finished bool, err error) {
	if !r.running() {
		return false, nil
	}
	out, err := r.run.Receive(letter)
	r.task.postEnvelopes(out)
	return r.run.Done(), runError(err, r.members)
}

// save returns the run's state, and carries on from that same state.
func (r *runner[P]) save() ([]byte, error) {
	if !r.running() {
		return nil, nil
	}
	state, err := r.run.Suspend(custody.Grant())
	if err != nil {
		return nil, err
	}
	return state, r.resume(state)
}

func (r *runner[P]) missing() []string {
	if !r.running() {
		return nil
	}
	return namesAt(r.members, r.run.Missing())
}

func (r *runner[P]) discard() {
	if r.run != nil {
		r.run.Stop()
	}
}
