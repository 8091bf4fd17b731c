package share

import (
	"fmt"
	"io"

	"github.com/tutti/tutti/internal/base/transcript"
)

// A source yields all the secrets of one dealing. Its seed mixes fresh
// randomness with the context, so that a generator that repeats itself does not
// repeat a polynomial, nor reveal one that hides an existing secret.
type source struct {
	seed  [32]byte
	drawn int
}

func newSource(rand io.Reader, context ...[]byte) (*source, error) {
	var fresh [32]byte
	defer clear(fresh[:])
	if _, err := io.ReadFull(rand, fresh[:]); err != nil {
		return nil, fmt.Errorf("reading randomness: %w", err)
	}
	return &source{seed: transcript.Derive(&fresh, "tutti/share/seed", context...)}, nil
}

func (s *source) next() [32]byte {
	s.drawn++
	return transcript.Derive(&s.seed, "tutti/share/draw", transcript.Int(s.drawn))
}

func (s *source) erase() { clear(s.seed[:]) }

func (g group[P, S]) drawPolynomial(s *source, threshold int) []S {
	coefficients := make([]S, threshold)
	for k := range coefficients {
		coefficients[k] = g.scalarFrom(s.next())
	}
	return coefficients
}
