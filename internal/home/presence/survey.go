package presence

import (
	"slices"
	"sync"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/pair"
	"github.com/tutti/tutti/internal/home"
)

// believedFor is how many later rounds an answer outlasts, since any one may be lost.
const believedFor = 2

// A Survey asks the members of one key, round after round.
type Survey struct {
	relay   Relay
	key     *home.Key
	id      [16]byte
	answers *ceremony.Channel
	// seed is of an identity for this survey alone, so that a question never passes for a frame between signers.
	seed [32]byte
	stop func()

	mu    sync.Mutex
	round uint64
	// answered has, by place, the latest round that a member has answered.
	answered map[int]uint64
}

// NewSurvey listens until it is closed.
func NewSurvey(k *home.Key, r Relay) (s *Survey, err error) {
	s = &Survey{relay: r, key: k, answered: map[int]uint64{}}
	hedge.Read(s.id[:])
	hedge.Read(s.seed[:])
	s.answers = answerChannel(k, s.id)
	if s.stop, err = r.Listen(s.answers.Topic(), s.hear); err != nil {
		return nil, err
	}
	return s, nil
}

// Ask begins a round with the members at some places, and returns at once.
func (s *Survey) Ask(places []int) {
	s.mu.Lock()
	s.round++
	q := question{Names: slices.Compact([]string{s.key.Name, s.key.Roster.Offer.Name}), Survey: s.id, Round: s.round, Proof: proof(s.answers)}
	s.mu.Unlock()
	sender := ceremony.NewIdentity(s.seed).ID()
	for _, place := range places {
		to := s.key.Roster.Seats[place].Identity
		if line, err := pair.New(&s.seed, to); err == nil {
			_ = s.relay.Send(topic(to), line.Seal(sender[:], wire.MarshalVersion(version, q))) // the next round tries again
		}
	}
}

func (s *Survey) hear(message []byte) {
	if len(message) > maxSize {
		return
	}
	letter, err := s.answers.Open(message)
	var round uint64
	if err != nil || letter.Kind != kindAnswer || wire.Unmarshal(letter.Body, &round) != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if place := s.key.Roster.Index(letter.From); place >= 0 && round <= s.round {
		s.answered[place] = max(s.answered[place], round)
	}
}

// IsServing reports whether the member at a place has lately said that it is.
func (s *Survey) IsServing(place int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answered[place] > 0 && s.answered[place]+believedFor >= s.round
}

// Close stops listening.
func (s *Survey) Close() { s.stop() }
