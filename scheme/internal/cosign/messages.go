package cosign

import (
	"errors"
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/wire"
)

// Malformed blames a party for a message that does not parse.
func Malformed(party int, cause error) error {
	return ceremony.Blame(fmt.Errorf("%w: %w", ceremony.ErrMalformed, cause), party)
}

// Decode parses a party's message.
func Decode[T any](party int, data []byte) (message T, err error) {
	if err := wire.Unmarshal(data, &message); err != nil {
		return message, Malformed(party, err)
	}
	return message, nil
}

// ExpectSilence blames a party that spoke in a round where it has nothing to say.
func ExpectSilence(party int, message ceremony.Message) error {
	if len(message.Broadcast)+len(message.Direct) > 0 {
		return Malformed(party, errors.New("it should be empty"))
	}
	return nil
}
