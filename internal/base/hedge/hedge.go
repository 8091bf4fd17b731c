// Package hedge draws secrets from randomness mixed with more, so that a weak
// generator costs no key. A long-term secret in the context of [New] keeps a nonce
// unknown if the generator is predictable. A context can repeat, since peers can
// repeat their part of a session id, so only [Stir] keeps a nonce from repeating.
package hedge

import (
	"crypto/sha3"
	"fmt"
	"io"

	"github.com/tutti/tutti/internal/base/transcript"
)

// A Stream is an endless source of secret bytes. It is not safe for concurrent use.
type Stream struct{ state *sha3.SHAKE }

// New reads 32 bytes from rand. The context should hold a session id and a
// long-term secret.
func New(rand io.Reader, tag string, context ...[]byte) (*Stream, error) {
	var fresh [32]byte
	defer clear(fresh[:])
	if _, err := io.ReadFull(rand, fresh[:]); err != nil {
		return nil, fmt.Errorf("reading randomness: %w", err)
	}
	return Expand(&fresh, tag, context...), nil
}

// Expand returns the stream that a secret seed and a context determine.
func Expand(seed *[32]byte, tag string, context ...[]byte) *Stream {
	key := transcript.Derive(seed, tag, context...)
	defer clear(key[:])
	s := &Stream{sha3.NewSHAKE256()}
	_, _ = s.state.Write(key[:]) // a hash takes any input
	return s
}

// Read fills p, and fails only after [Stream.Erase].
func (s *Stream) Read(p []byte) (int, error) {
	if s.state == nil {
		return 0, io.ErrClosedPipe
	}
	return s.state.Read(p)
}

// Erase ends the stream, which may be nil.
func (s *Stream) Erase() {
	if s != nil && s.state != nil {
		s.state.Reset()
		s.state = nil
	}
}

// Bytes returns the next n bytes. Calling it after [Stream.Erase] is a bug, and panics.
func (s *Stream) Bytes(n int) []byte {
	b := make([]byte, n)
	if _, err := s.Read(b); err != nil {
		panic("hedge: the stream is erased")
	}
	return b
}
