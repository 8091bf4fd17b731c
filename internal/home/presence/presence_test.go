package presence_test

import (
	"bytes"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/internal/crypto/pair"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/internal/home/presence"
	"github.com/tutti/tutti/internal/testkit/clitest"
	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/relay"
)

const bob, carol = 1, 2

// A bus delivers at once, and keeps all that was sent.
type bus struct {
	listeners map[relay.Topic]func([]byte)
	sent      [][]byte
}

func (b *bus) Send(topic relay.Topic, message []byte) error {
	if b.sent = append(b.sent, message); b.listeners[topic] != nil {
		b.listeners[topic](bytes.Clone(message))
	}
	return nil
}

func (b *bus) Listen(topic relay.Topic, deliver func([]byte)) (func(), error) {
	b.listeners[topic] = deliver
	return func() { delete(b.listeners, topic) }, nil
}

// In a scene Bob serves, and Alice asks.
type scene struct {
	*clitest.Stage
	bus
	homes   []*home.Home
	key     *home.Key
	survey  *presence.Survey
	stopBob func()
}

func newScene(t testing.TB) (s *scene) {
	s = &scene{Stage: clitest.New(t), bus: bus{listeners: map[relay.Topic]func([]byte){}}}
	for _, m := range s.CreateKey(member.KeySpec{Name: "treasury", Scheme: "frost-ed25519", Members: 3, Threshold: 2}, member.Options{}) {
		s.homes = append(s.homes, (*home.Home)(m))
	}
	var err error
	s.stopBob, err = presence.Answer(s.homes[bob], s)
	s.Check(err)
	s.key, err = s.homes[0].Key("treasury")
	s.Check(err)
	s.survey, err = presence.NewSurvey(s.key, s)
	s.Check(err)
	return s
}

func TestOnlyAServiceAnswersAndOnlyForItself(t *testing.T) {
	s := newScene(t)
	s.key.Name = "alice's own name for it"
	s.survey.Ask([]int{bob, carol})
	if !s.survey.IsServing(bob) || s.survey.IsServing(carol) || len(s.sent) != 3 {
		t.Fatal(s.survey.IsServing(bob), s.survey.IsServing(carol), len(s.sent))
	}
	if bytes.Contains(bytes.Join(s.sent, nil), []byte("treasury")) {
		t.Error("the relay sees the key's name")
	}

	// Neither a replay nor an answer from the future outlasts the service.
	answer := s.sent[1]
	s.stopBob()
	s.survey.Hear(s.survey.Answers().Seal(s.homes[bob].Identity(), presence.KindAnswer, nil, wire.Marshal(100)))
	for round := range presence.BelievedFor + 1 {
		s.survey.Ask([]int{bob})
		if s.survey.Hear(bytes.Clone(answer)); s.survey.IsServing(bob) != (round < presence.BelievedFor) {
			t.Errorf("after %d silent rounds: %v", round+1, s.survey.IsServing(bob))
		}
	}
	later, err := presence.NewSurvey(s.key, s)
	s.Check(err)
	later.Ask([]int{bob})
	if later.Hear(answer); later.IsServing(bob) {
		t.Error("an answer passes for one to another survey")
	}
}

func TestAStrangerGetsNoAnswer(t *testing.T) {
	s := newScene(t)
	s.key.GroupSecret[0]++
	survey, err := presence.NewSurvey(s.key, s)
	s.Check(err)
	if survey.Ask([]int{bob}); len(s.sent) != 1 {
		t.Error("a stranger learns that the key exists")
	}
}

func FuzzQuestion(f *testing.F) {
	s := newScene(f)
	f.Add(wire.MarshalVersion(presence.Version, presence.Question{Names: []string{"treasury", "\x00"}}))
	sender := ceremony.NewIdentity([32]byte{1}).ID()
	line, err := pair.New(&[32]byte{1}, s.homes[bob].ID())
	s.Check(err)
	f.Fuzz(func(t *testing.T, plain []byte) {
		for _, message := range [][]byte{line.Seal(sender[:], plain), bytes.Clone(plain)} {
			presence.Receive(s.homes[bob], s, message)
		}
		if len(s.sent) > 0 {
			t.Fatal("a question without the group's secret is answered")
		}
	})
}

// FuzzAnswer has Carol, who knows the channel, sign anything.
func FuzzAnswer(f *testing.F) {
	s := newScene(f)
	s.survey.Ask(nil)
	f.Add(presence.KindAnswer, wire.Marshal(1))
	f.Fuzz(func(t *testing.T, kind string, body []byte) {
		s.survey.Hear(s.survey.Answers().Seal(s.homes[carol].Identity(), kind, nil, body))
		if s.survey.Hear(bytes.Clone(body)); s.survey.IsServing(bob) {
			t.Fatal("carol speaks for bob")
		}
	})
}
