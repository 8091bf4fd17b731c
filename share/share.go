package share

import (
	"bytes"
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/wire"
)

// A Share is one holder's part of a key. It is valid and immutable, and prints
// as a placeholder.
type Share struct {
	public *Public
	index  int
	// A function, because fmt can reach into any other unexported field.
	secret func() []byte
}

// newShare keeps secret, which must match the holder's public share.
func newShare(public *Public, index int, secret []byte) *Share {
	return &Share{public: public, index: index, secret: func() []byte { return secret }}
}

// New builds a share that other software made, in epoch 0. Positions and the
// secret are scalars, and public shares are compressed points, by holder. It
// derives the key from the public shares, and checks all that [Parse] does.
func New(c curve.Name, threshold int, positions, publicShares [][]byte, index int, secret []byte, chainCode [32]byte) (*Share, error) {
	stored := storedShare{Index: index, Secret: secret, Public: record{
		Curve: c, Threshold: threshold, Positions: cloneAll(positions), Shares: cloneAll(publicShares), ChainCode: chainCode,
	}}
	return stored.validate(true)
}

func cloneAll(items [][]byte) [][]byte {
	clones := make([][]byte, len(items))
	for i, item := range items {
		clones[i] = bytes.Clone(item)
	}
	return clones
}

// Public returns what all holders know.
func (s *Share) Public() *Public { return s.public }

// Index returns the holder's number, from 0.
func (s *Share) Index() int { return s.index }

// Secret returns the holder's scalar in the curve's encoding, which for a whole
// key is the private key. It returns nil for a shifted share: a child's private
// key and the parent's public data give away the parent's private key.
func (s *Share) Secret() []byte {
	if s.public.record.Shifted {
		return nil
	}
	return bytes.Clone(s.secret())
}

// Format prints a placeholder.
func (Share) Format(f fmt.State, _ rune) { fmt.Fprint(f, "share.Share(hidden)") }

type storedShare struct {
	_      struct{} `cbor:",toarray"`
	Public record
	Index  int
	Secret []byte
}

// MarshalSecret encodes the share with its secret in the clear.
func (s *Share) MarshalSecret() []byte {
	return wire.MarshalVersion(formatVersion, storedShare{Public: s.public.record, Index: s.index, Secret: s.secret()})
}

// Parse decodes what [Share.MarshalSecret] wrote. It checks all that
// [ParsePublic] does, and the secret against its public share.
func Parse(data []byte) (*Share, error) {
	var stored storedShare
	defer func() { clear(stored.Secret) }()
	if err := wire.UnmarshalVersion(formatVersion, data, &stored); err != nil {
		return nil, err
	}
	return stored.validate(false)
}

func (s *storedShare) validate(findKey bool) (*Share, error) {
	public, err := s.Public.validate(findKey)
	if err != nil {
		return nil, err
	}
	if s.Index < 0 || s.Index >= public.Holders() {
		return nil, fmt.Errorf("%w: there is no holder %d among %d", errPosition, s.Index, public.Holders())
	}
	if err := public.group.checkSecret(public, s.Index, s.Secret); err != nil {
		return nil, err
	}
	return newShare(public, s.Index, bytes.Clone(s.Secret)), nil
}

func (s *Share) missing() bool { return s == nil || s.public == nil }
