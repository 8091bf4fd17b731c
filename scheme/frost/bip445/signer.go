package bip445

import (
	"bytes"
	"crypto/subtle"
	"fmt"

	"github.com/tutti/tutti/scheme/frost/internal/core"
	"github.com/tutti/tutti/share"
)

// A Signer is one holder's secret share with its identifier.
type Signer struct {
	id   int
	core core.Signer[point, scalar]
	// groupKey is nil for a share that was made elsewhere, until [Signer.WithGroupKey].
	groupKey []byte
}

// NewSigner prepares a share for signing.
func NewSigner(own *share.Share) (*Signer, error) {
	inner, err := core.NewSigner(group, own)
	if err != nil {
		return nil, err
	}
	if !inner.Position.Equal(position(own.Index())) {
		return nil, ErrPosition
	}
	return &Signer{own.Index(), inner, own.Public().Key()}, nil
}

// ParseSigner is [NewSigner] for a share that was made elsewhere.
func ParseSigner(id int, secretShare []byte) (*Signer, error) {
	if id < 0 || id >= share.MaxHolders {
		return nil, core.ErrSignerRange
	}
	inner, err := core.ParseSigner(group, position(id), secretShare)
	if err != nil {
		return nil, err
	}
	return &Signer{id: id, core: inner}, nil
}

// WithGroupKey returns the signer of this share of the given compressed key, as
// deterministic signing needs it. Take the key from where the share is stored.
func (s *Signer) WithGroupKey(key []byte) *Signer {
	bound := *s
	bound.groupKey = bytes.Clone(key)
	return &bound
}

// PublicShare returns the compressed point of the secret share.
func (s *Signer) PublicShare() []byte { return s.core.Public.Bytes() }

func (s *Signer) check() error {
	if s == nil || s.core.Secret == nil {
		return fmt.Errorf("%w: signer", core.ErrUninitialized)
	}
	return nil
}

// masked returns a seed that is secret if either the share or random is.
func (s *Signer) masked(random []byte) []byte {
	seed, mask := s.core.Secret().Bytes(), auxHash.Sum(random)
	subtle.XORBytes(seed, seed, mask[:])
	return seed
}
