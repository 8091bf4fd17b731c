// Package cosign contains what the threshold ECDSA schemes have in common: the
// quorum's additive shares, and the checks on the finished signature.
package cosign

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/share"
)

// The sizes of encodings on both curves.
const (
	ScalarSize = 32
	PointSize  = 33
)

// Why arguments are refused.
var (
	ErrShare   = errors.New("ECDSA needs a share on secp256k1 or P-256")
	ErrSigners = errors.New("the signers are not a quorum")
)

// CheckShare refuses a share that no ECDSA scheme can use.
func CheckShare(own *share.Share) error {
	if own == nil || own.Public() == nil {
		return ErrShare
	}
	if c := own.Public().Curve(); c != curve.Secp256k1 && c != curve.P256 {
		return fmt.Errorf("%w, not on %s", ErrShare, c)
	}
	return nil
}

// A Quorum is the holders who sign together, as one of them sees it.
type Quorum[P curve.Point[P, S], S curve.Scalar[S]] struct {
	Group curve.Group[P, S]
	// Key is the one that the signature verifies under, with any tweak.
	Key P
	// Self is this holder's place among the signers.
	Self int
	// Weights make the signers' Shares sum to the key.
	Weights []S
	Shares  []P
	// Secret is this holder's share times its weight.
	Secret S

	result *Result
}

// NewQuorum takes holder indices in ascending order. Unless tweak is empty, the
// quorum signs for its key plus tweak·G.
func NewQuorum[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], own *share.Share, signers []int, tweak []byte) (*Quorum[P, S], error) {
	if err := checkSigners(own, signers); err != nil {
		return nil, err
	}
	own, err := own.Shifted(tweak)
	if err != nil {
		return nil, err
	}
	table, err := share.Decode(g, own.Public())
	if err != nil {
		return nil, err
	}
	q := &Quorum[P, S]{Group: g, Key: table.Key, Self: slices.Index(signers, own.Index())}
	var positions []S
	for _, holder := range signers {
		positions, q.Shares = append(positions, table.Positions[holder]), append(q.Shares, table.Shares[holder])
	}
	q.Weights = share.Lagrange(g, positions)
	secret, err := share.Scalar(g, own)
	q.Secret = secret.Mul(q.Weights[q.Self])
	return q, err
}

func checkSigners(own *share.Share, signers []int) error {
	public := own.Public()
	for i, holder := range signers {
		if holder < 0 || holder >= public.Holders() {
			return fmt.Errorf("%w: there is no holder %d among %d", ErrSigners, holder, public.Holders())
		}
		if i > 0 && holder <= signers[i-1] {
			return fmt.Errorf("%w: they must be distinct and in ascending order", ErrSigners)
		}
	}
	if len(signers) < public.Threshold() {
		return fmt.Errorf("%w: it takes %d, not %d", ErrSigners, public.Threshold(), len(signers))
	}
	if !slices.Contains(signers, own.Index()) {
		return fmt.Errorf("%w: holder %d is not among them", ErrSigners, own.Index())
	}
	return nil
}

// Erase forgets the secret.
func (q *Quorum[P, S]) Erase() { q.Secret = *new(S) }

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
