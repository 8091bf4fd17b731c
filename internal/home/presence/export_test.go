package presence

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/home"
)

// The tests need package member for their keys, which imports this one.

const Version, KindAnswer, BelievedFor = version, kindAnswer, believedFor

type Question = question

func (s *Survey) Hear(message []byte) { s.hear(message) }

func (s *Survey) Answers() *ceremony.Channel { return s.answers }

// Receive has no limit on its rate.
func Receive(h *home.Home, r Relay, message []byte) { receive(h, r, message) }
