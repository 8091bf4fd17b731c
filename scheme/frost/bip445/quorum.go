package bip445

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/scheme/frost/internal/core"
	"github.com/tutti/tutti/share"
)

// A Quorum is the holders who sign together, and the key that they sign for: the
// BIP's signers context and tweak context. A signer's place is its index in the
// list that the quorum was made from. A Quorum is immutable.
type Quorum struct {
	core *core.Quorum[point, scalar]
	// ids is the signer set as it is hashed (SerializeIds).
	ids []byte

	// key is the threshold key, negated if so marked, plus offset·G.
	key     secp256k1.Affine
	negated bool
	offset  scalar
}

// NewQuorum selects signers by their holder indices, which are the BIP's
// identifiers, in any order.
func NewQuorum(public *share.Public, signers []int) (*Quorum, error) {
	inner, err := core.NewQuorum(group, public, signers)
	if err != nil {
		return nil, err
	}
	for place, id := range signers {
		if !inner.Positions[place].Equal(position(id)) {
			return nil, ErrPosition
		}
	}
	return newQuorum(inner, signers), nil
}

// ParseQuorum is [NewQuorum] for a key that was made elsewhere
// (ValidateSignersCtx).
func ParseQuorum(key []byte, holders, threshold int, signers []int, publicShares [][]byte) (*Quorum, error) {
	if err := core.CheckIndices(threshold, holders, signers); err != nil {
		return nil, err
	}
	positions := make([]scalar, len(signers))
	for place, id := range signers {
		positions[place] = position(id)
	}
	inner, err := core.ParseQuorum(group, key, positions, publicShares)
	if err != nil {
		return nil, err
	}
	return newQuorum(inner, signers), nil
}

func bytes4(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

func position(id int) scalar { return group.NewScalar(uint64(id) + 1) }

func newQuorum(inner *core.Quorum[point, scalar], signers []int) *Quorum {
	var ids []byte
	for _, id := range slices.Sorted(slices.Values(signers)) {
		ids = binary.BigEndian.AppendUint32(ids, uint32(id))
	}
	return &Quorum{core: inner, ids: ids, key: inner.Key.Affine()}
}

func (q *Quorum) check() error {
	if q == nil || q.core == nil {
		return fmt.Errorf("%w: quorum", core.ErrUninitialized)
	}
	return nil
}

// PublicKey returns the x-only key under which signatures verify (GetXonlyPubkey).
func (q *Quorum) PublicKey() []byte { return q.PlainKey()[1:] }

// PlainKey returns the compressed key (GetPlainPubkey).
func (q *Quorum) PlainKey() []byte {
	key := q.key.Compressed()
	return key[:]
}

// TweakPlain returns the quorum for the key plus tweak·G, as in BIP-32. Each
// signer must compute the tweak itself.
func (q *Quorum) TweakPlain(tweak []byte) (*Quorum, error) { return q.tweak(tweak, false) }

// TweakXOnly returns the quorum for the key with an even y plus tweak·G, as in
// BIP-341. Each signer must compute the tweak itself.
func (q *Quorum) TweakXOnly(tweak []byte) (*Quorum, error) { return q.tweak(tweak, true) }

// tweak is ApplyTweak.
func (q *Quorum) tweak(tweak []byte, xOnly bool) (*Quorum, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	t, err := group.ParseScalar(tweak)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrTweak, err)
	}
	next, key := *q, k256.FromAffine(q.key)
	if xOnly && q.key.OddY() == 1 {
		key, next.negated, next.offset = key.Neg(), !q.negated, q.offset.Neg()
	}
	if key = key.Add(group.BaseMul(t)); key.IsIdentity() {
		return nil, ErrInfiniteKey
	}
	next.key, next.offset = key.Affine(), next.offset.Add(t)
	return &next, nil
}

// Tweak applies a list of tweaks in order, each in its mode, as the BIP's
// session context does.
func (q *Quorum) Tweak(tweaks [][]byte, xOnly []bool) (_ *Quorum, err error) {
	if len(tweaks) != len(xOnly) {
		return nil, fmt.Errorf("%w: %d tweaks, %d modes", ErrTweakModes, len(tweaks), len(xOnly))
	}
	for i, tweak := range tweaks {
		if q, err = q.tweak(tweak, xOnly[i]); err != nil {
			return nil, err
		}
	}
	return q, nil
}
