package frost

import (
	"crypto/subtle"
	"fmt"
	"io"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/scheme/frost/internal/core"
	"github.com/tutti/tutti/share"
)

// A Signer is one holder's secret share, ready for a suite.
type Signer[P curve.Point[P, S], S curve.Scalar[S]] struct {
	suite *Suite[P, S]
	core  core.Signer[P, S]
}

// NewSigner prepares a share for signing.
func (s *Suite[P, S]) NewSigner(own *share.Share) (*Signer[P, S], error) {
	return s.signer(core.NewSigner(s.group, own))
}

// ParseSigner is [Suite.NewSigner] for a share that was made elsewhere. Both
// arguments are encoded scalars.
func (s *Suite[P, S]) ParseSigner(identifier, secretShare []byte) (*Signer[P, S], error) {
	position, err := s.parseIdentifier(identifier)
	if err != nil {
		return nil, err
	}
	return s.signer(core.ParseSigner(s.group, position, secretShare))
}

func (s *Suite[P, S]) signer(inner core.Signer[P, S], err error) (*Signer[P, S], error) {
	if err != nil {
		return nil, err
	}
	return &Signer[P, S]{s, inner}, nil
}

// Commit is the first round (section 5.1). It returns the nonce to keep, and the
// commitment to publish: the hiding point followed by the binding point. It
// reads 64 bytes from rand. Those of [crypto/rand.Reader] are hashed with the clock
// and a counter, in case it repeats. Any other source is used as it is, and must not.
//
// Unless extra is empty it is hashed into those bytes, so that nonces differ
// even if the randomness repeats. Give something new each time, such as a session id.
func (s *Signer[P, S]) Commit(rand io.Reader, extra []byte) (*Nonce[P, S], []byte, error) {
	if s == nil || s.suite == nil {
		return nil, nil, fmt.Errorf("%w: signer", ErrUninitialized)
	}
	var random [64]byte
	defer clear(random[:])
	if err := core.ReadRandom(rand, random[:]); err != nil {
		return nil, nil, err
	}
	seeds := core.Halves(random[:])
	if len(extra) > 0 {
		for i, seed := range seeds {
			*(*[32]byte)(seed) = transcript.Sum("tutti/frost/nonce", seed, extra, transcript.Int(i))
		}
	}
	if subtle.ConstantTimeCompare(seeds[0], seeds[1]) == 1 {
		return nil, nil, fmt.Errorf("%w: the source repeats itself", ErrRandomness)
	}
	hedge.StirIfSystem(rand, random[:])
	secret := s.core.Secret().Bytes()
	defer clear(secret)
	var k [2]S
	for i, seed := range seeds {
		k[i] = s.suite.hashToScalar(s.suite.context+"nonce", seed, secret)
	}
	cell, commitment, err := core.NewNonce(s.suite.group, &k)
	return (*Nonce[P, S])(cell), commitment, err
}

// PublicShare returns the encoded point of the secret share.
func (s *Signer[P, S]) PublicShare() []byte { return s.core.Public.Bytes() }
