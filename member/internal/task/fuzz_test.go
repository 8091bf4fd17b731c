package task

import (
	"bytes"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
)

func FuzzStop(f *testing.F) {
	f.Add(wire.Marshal(stop{Reason: stopObjection, Detail: "\x1b[2J"}))
	f.Fuzz(func(t *testing.T, body []byte) {
		listener := new(Task)
		listener.hear(ceremony.Letter{Subject: make([]byte, 16), Body: body})
		if listener.HeardStop(Sender{}) && !bytes.Equal(wire.Marshal(listener.notices[0].stop), body) {
			t.Fatal("what was heard is not what was sent")
		}
	})
}
