package cosign

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/tutti/tutti/signature/ecdsa"
)

// ErrSignature means that the signers' contributions do not add up.
var ErrSignature = errors.New("the partial signatures do not make a valid signature for the agreed nonce")

// A Result is what a signing run reports. Each scheme declares the methods that
// read it, since go doc shows none that come from another package.
type Result struct {
	Key        []byte
	Signature  []byte // nil until the run is done
	RecoveryID byte
}

// ReportTo names the result that [Quorum.Conclude] fills in.
func (q *Quorum[P, S]) ReportTo(r *Result) { q.result, r.Key = r, q.Key.Bytes() }

// R returns the scalar r that belongs to a nonce point.
func (q *Quorum[P, S]) R(nonce P) S { return q.Group.ReduceScalar(nonce.Bytes()[1:]) }

// Conclude lowers s and verifies the signature. It must be valid for this very
// nonce: -s is valid too, for the opposite point, and is refused.
func (q *Quorum[P, S]) Conclude(digest [32]byte, nonce P, s S) error {
	point, name := nonce.Bytes(), q.Group.Name()
	r := q.Group.ReduceScalar(point[1:]).Bytes()
	raw := ecdsa.Signature(append(r, s.Bytes()...))
	want := point[0] & 1
	if !bytes.Equal(raw[:ScalarSize], point[1:]) {
		want |= 2
	}
	low, err := ecdsa.LowS(name, raw)
	if low != raw {
		want ^= 1
	}
	var id byte
	if err == nil {
		id, err = ecdsa.RecoveryID(name, q.Key.Bytes(), digest, low)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrSignature, err)
	case id != want:
		return ErrSignature
	}
	q.result.Signature, q.result.RecoveryID = low[:], id
	return nil
}
