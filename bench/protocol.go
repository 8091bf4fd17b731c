package main

import (
	"bytes"

	"github.com/tutti/tutti/ceremony"
)

const runsPerSample = 8

// protocolContest times whole runs of a protocol against V, with all parties'
// work summed. newParties is timed too.
func protocolContest(newParties func(run int) []ceremony.Protocol) (*contest, error) {
	signed, err := newSignedMessages()
	if err != nil {
		return nil, err
	}
	yardstick, err := signed.verification()
	if err != nil {
		return nil, err
	}
	c := &contest{yardstick: yardstick, rounds: exchanges(newParties(0)[0].Plan())}
	c.ours = side{runsPerSample, func(sample int) (err error) {
		for i := range runsPerSample {
			if c.bytes, err = runProtocol(newParties(sample*runsPerSample + i)); err != nil {
				return err
			}
		}
		return nil
	}}
	return c, nil
}

// exchanges counts the rounds, and each echo that cannot travel with one.
func exchanges(plan ceremony.Plan) int {
	count := len(plan.Rounds)
	for i, round := range plan.Rounds {
		if round.Echo == ceremony.EchoFirst || round.Echo == ceremony.EchoWithNext && i == len(plan.Rounds)-1 {
			count++
		}
	}
	return count
}

// runProtocol carries encoded messages between parties, without envelopes. It
// counts a broadcast once, and nothing that a party sends to itself.
func runProtocol(parties []ceremony.Protocol) (sent int, err error) {
	id := randomBlocks(1)[0]
	session := func(self int) ceremony.Session { return ceremony.Session{ID: id, Self: self, Rand: inputSource} }
	inboxes := make([][]ceremony.Message, len(parties))
	for round := range parties[0].Plan().Rounds {
		next := make([][]ceremony.Message, len(parties))
		for from, party := range parties {
			out, err := party.Round(session(from), round+1, inboxes[from])
			if err != nil {
				return 0, err
			}
			sent += len(out.Broadcast)
			for to := range parties {
				message := ceremony.Message{Broadcast: bytes.Clone(out.Broadcast)}
				if out.Direct != nil {
					message.Direct = bytes.Clone(out.Direct[to])
				}
				if next[to] = append(next[to], message); to != from {
					sent += len(message.Direct)
				}
			}
		}
		inboxes = next
	}
	for self, party := range parties {
		if err := party.Finish(session(self), inboxes[self]); err != nil {
			return 0, err
		}
		party.Discard()
	}
	return sent, nil
}
