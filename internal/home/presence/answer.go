package presence

import (
	"crypto/subtle"

	"golang.org/x/time/rate"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/home"
)

// Anyone on the relay can ask, and a question costs a key agreement and up to two reads.
const questionsPerSecond, questionBurst = 20, 64

// Answer tells the members of the home's keys who ask that it serves, until stop.
func Answer(h *home.Home, r Relay) (stop func(), err error) {
	limiter := rate.NewLimiter(questionsPerSecond, questionBurst)
	return r.Listen(topic(h.ID()), func(message []byte) {
		if limiter.Allow() {
			receive(h, r, message)
		}
	})
}

func openQuestion(h *home.Home, message []byte) (q question, ok bool) {
	if len(message) < len(ceremony.ID{}) || len(message) > maxSize {
		return q, false
	}
	sender := ceremony.ID(message)
	line, err := h.Pair(sender)
	if err != nil {
		return q, false
	}
	plain, err := line.Open(message[len(sender):])
	ok = err == nil && wire.UnmarshalVersion(version, plain, &q) == nil
	return q, ok && len(q.Names) <= maxNames
}

func receive(h *home.Home, r Relay, message []byte) {
	q, ok := openQuestion(h, message)
	if !ok {
		return
	}
	for _, name := range q.Names {
		k, err := h.Key(name)
		if err != nil || !k.Certified() || len(k.Share) == 0 {
			continue
		}
		answers := answerChannel(k, q.Survey)
		if want := proof(answers); subtle.ConstantTimeCompare(want[:], q.Proof[:]) == 1 {
			_ = r.Send(answers.Topic(), answers.Seal(h.Identity(), kindAnswer, nil, wire.Marshal(q.Round))) // the member asks again
			return
		}
	}
}
