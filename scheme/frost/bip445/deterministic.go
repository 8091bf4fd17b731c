package bip445

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/base/taghash"
	"github.com/tutti/tutti/scheme/frost/internal/core"
)

var deterministicHash = taghash.New("BIP0445/deterministic/nonce")

// SignDeterministic does both rounds at once, without state or randomness
// (DeterministicSign). Only the last signer to commit can use it: others is
// [AggregateCommitments] of everyone else's commitments, and nil only for a sole
// signer. aux is optional randomness against side channels.
//
// The nonce depends on the signer set, the x-only key, others and the message,
// but not on the sign of the key. So a coordinator that could make the signer
// accept key material for the negated key would learn the share. A signer therefore
// refuses any key but its own, which one from [ParseSigner] learns through
// [Signer.WithGroupKey].
func (q *Quorum) SignDeterministic(signer *Signer, others, message []byte, aux *[32]byte) (commitment, signatureShare []byte, err error) {
	if err := errors.Join(q.check(), signer.check()); err != nil {
		return nil, nil, err
	}
	if signer.groupKey == nil {
		return nil, nil, fmt.Errorf("%w: the signer does not know its group's key; call WithGroupKey", core.ErrKeyMismatch)
	}
	if !bytes.Equal(signer.groupKey, q.core.Key.Bytes()) {
		return nil, nil, core.ErrKeyMismatch
	}
	var pairs [][2]point
	if len(others) > 0 || len(q.core.Positions) > 1 {
		points, err := group.ParsePoints(core.Halves(others))
		if err != nil {
			return nil, nil, &core.ContributionError{Contribution: ContributionOthers, Err: err}
		}
		pairs = append(pairs, [2]point(points))
	}

	seed := signer.core.Secret().Bytes()
	defer clear(seed)
	if aux != nil {
		seed = signer.masked(aux[:])
		defer clear(seed)
	}
	nonce, commitment, err := deriveNonce(deterministicHash, seed, slices.Concat(
		bytes4(signer.id), bytes4(len(q.core.Positions)), q.ids, others, q.PublicKey(),
		binary.BigEndian.AppendUint64(nil, uint64(len(message))), message))
	if err != nil {
		return nil, nil, err
	}
	defer nonce.Discard()
	own, err := group.ParsePoints(core.Halves(commitment))
	if err != nil {
		return nil, nil, core.ErrSelfCheck
	}
	pairs = append(pairs, [2]point(own))

	// A fault in b or e would answer a second challenge with this same nonce, and
	// pass the signer's own check. So the session is derived twice.
	session, again := q.session(sumPairs(pairs), message), q.session(sumPairs(pairs), message)
	if session.r != again.r || !session.core.Binding[0].Equal(again.core.Binding[0]) ||
		!session.core.Challenge.Equal(again.core.Challenge) || session.core.NegateNonces != again.core.NegateNonces {
		return nil, nil, core.ErrSelfCheck
	}
	if signatureShare, err = session.Sign(nonce, signer); err != nil {
		return nil, nil, err
	}
	return commitment, signatureShare, nil
}
