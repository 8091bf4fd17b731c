package payload_test

import (
	"testing"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ssh"
)

func TestRegisterRefusesATakenOrIncompleteKind(t *testing.T) {
	sound, _ := payload.Lookup(ssh.Purpose)
	kinds := []payload.Kind{{Purpose: "new", Decode: sound.Decode}, {Purpose: "new", Algorithms: sound.Algorithms}}
	for _, sound.Purpose = range []payload.Purpose{ssh.Purpose, "message", "proposal", "", "Two words"} {
		kinds = append(kinds, sound)
	}
	for _, kind := range kinds {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%+v is registered", kind)
				}
			}()
			payload.Register(kind)
		}()
	}
}
