// Package presence lets a member learn which others serve a key unattended, over a live relay.
//
// A service listens on one topic, however many keys it has. A question names the key, and is
// sealed to that service. Its answer is a signed letter that only the key's members can read.
package presence

import (
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/home"
	"github.com/tutti/tutti/relay"
)

const (
	version    = 1
	kindAnswer = "serving"
	// maxSize is far above a question or an answer.
	maxSize = 2 << 10
	// maxNames allows the asker's name for the key, and its creator's.
	maxNames = 2
)

// A Relay is the part of [relay.Live] that is needed.
type Relay interface {
	Send(topic relay.Topic, message []byte) error
	Listen(topic relay.Topic, deliver func(message []byte)) (stop func(), err error)
}

type question struct {
	_     struct{} `cbor:",toarray"`
	Names []string
	// Survey and Round make the answer fresh.
	Survey [16]byte
	Round  uint64
	// Proof shows that the asker has the group's secret, so that nobody else learns which keys exist.
	Proof [32]byte
}

func topic(id ceremony.ID) relay.Topic { return transcript.Sum("tutti/presence/topic", id[:]) }

func answerChannel(k *home.Key, survey [16]byte) *ceremony.Channel {
	return k.Channel().Sub(slices.Concat([]byte("presence"), survey[:]))
}

func proof(answers *ceremony.Channel) [32]byte { return answers.Sub([]byte("proof")).Topic() }
