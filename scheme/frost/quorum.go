package frost

import (
	"bytes"
	"slices"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/frost/internal/core"
	"github.com/tutti/tutti/share"
)

// A Quorum is the holders who sign together. A signer's place is its index in
// the list that the quorum was made from: commitments and signature shares are
// listed in that order. It can serve any number of sessions, also at once.
type Quorum[P curve.Point[P, S], S curve.Scalar[S]] struct {
	suite *Suite[P, S]
	core  *core.Quorum[P, S]
	key   []byte
	// byIdentifier lists the places as the RFC hashes them. That differs from
	// the holders' order only for imported shares.
	byIdentifier []int
}

// NewQuorum selects signers by their holder indices, in ascending order.
func (s *Suite[P, S]) NewQuorum(public *share.Public, signers []int) (*Quorum[P, S], error) {
	inner, err := core.NewQuorum(s.group, public, signers)
	if err != nil {
		return nil, err
	}
	if !slices.IsSorted(signers) {
		return nil, ErrUnsorted
	}
	return s.quorum(inner), nil
}

// ParseQuorum is [Suite.NewQuorum] for a key that was made elsewhere. It takes
// the signers' identifiers as encoded scalars in ascending order, and checks
// that their public shares interpolate to the key.
func (s *Suite[P, S]) ParseQuorum(key []byte, threshold int, identifiers, publicShares [][]byte) (*Quorum[P, S], error) {
	if err := core.CheckSizes(threshold, len(identifiers), max(threshold, len(identifiers))); err != nil {
		return nil, err
	}
	positions := make([]S, len(identifiers))
	for i, identifier := range identifiers {
		var err error
		if positions[i], err = s.parseIdentifier(identifier); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(positions[:i], positions[i].Equal) {
			return nil, ErrDuplicateSigner
		}
	}
	inner, err := core.ParseQuorum(s.group, key, positions, publicShares)
	if err != nil {
		return nil, err
	}
	q := s.quorum(inner)
	if !slices.IsSorted(q.byIdentifier) {
		return nil, ErrUnsorted
	}
	return q, nil
}

func (s *Suite[P, S]) parseIdentifier(identifier []byte) (S, error) {
	position, err := s.group.ParseScalar(identifier)
	if err != nil || position.IsZero() {
		return position, ErrSignerRange
	}
	return position, nil
}

func (s *Suite[P, S]) quorum(inner *core.Quorum[P, S]) *Quorum[P, S] {
	q := &Quorum[P, S]{suite: s, core: inner, key: inner.Key.Bytes()}
	var integers [][]byte
	for place, position := range inner.Positions {
		q.byIdentifier, integers = append(q.byIdentifier, place), append(integers, s.integer(position))
	}
	slices.SortFunc(q.byIdentifier, func(a, b int) int { return bytes.Compare(integers[a], integers[b]) })
	return q
}

// PublicKey returns the key under which the quorum's signatures verify.
func (q *Quorum[P, S]) PublicKey() []byte { return bytes.Clone(q.key) }
