package session

import (
	"errors"
	"slices"

	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/lab/internal/fault"
	"github.com/tutti/tutti/scheme/musig2"
)

// Check is a partial as it was received, and the two sides of its equation.
type Check struct {
	Partial     musig2.Partial
	Left, Right exhibit.Point
	Valid       bool
}

// Outcome is what an aggregator makes of the partials, in the signers' order.
type Outcome struct {
	// Checks has nil for a signer who sent nothing.
	Checks  []*Check
	Accused []int
	// Refusal is the library's error, which counts signers by Position.
	Refusal      *string
	Signature    *[64]byte
	Verification *Verification
}

// round is the second round of a run, rebuilt from its public values.
type round struct {
	run     *Run
	key     *musig2.Key
	session *musig2.Session
	record  exhibit.Record
	// signerAt maps a place in the key list to an index of run.Signers.
	signerAt []int
}

func openRound(run *Run) (r *round, err error) {
	n := len(run.Signers)
	r = &round{run: run, signerAt: make([]int, n)}
	keys, nonces := make([]musig2.PublicKey, n), make([]musig2.PublicNonce, n)
	for i, signer := range run.Signers {
		if signer.Position < 0 || signer.Position >= n || keys[signer.Position] != (musig2.PublicKey{}) {
			return nil, fault.In("run", "Each signer needs a place of their own in the key list.")
		}
		r.signerAt[signer.Position] = i
		keys[signer.Position], nonces[signer.Position] = signer.PublicKey, exhibit.JoinHalves(signer.PublicNonces)
	}
	if r.key, r.record, err = exhibit.Aggregate(keys); err != nil {
		return nil, err
	}
	r.session, err = musig2.NewSession(r.key, nonces, run.Digest[:])
	return r, err
}

// aggregate hands the library the partials that came, which are in the signers'
// order with nil for one that did not.
func (r *round) aggregate(sent []*musig2.Partial) Outcome {
	var received []musig2.Partial
	for _, signer := range r.signerAt {
		if sent[signer] != nil {
			received = append(received, *sent[signer])
		}
	}
	signature, refusal := r.session.Aggregate(received)
	blamed := blamedPositions(refusal)

	outcome := Outcome{Checks: make([]*Check, len(sent))}
	for signer, partial := range sent {
		if partial == nil {
			continue
		}
		position := r.run.Signers[signer].Position
		valid := !slices.Contains(blamed, position)
		if len(received) < len(sent) {
			// The library refused the short list without looking at it.
			valid = r.session.VerifyPartial(position, *partial) == nil
		}
		if !valid {
			outcome.Accused = append(outcome.Accused, signer)
		}
		outcome.Checks[signer] = &Check{*partial, r.record.Point("verify/left", position), r.record.Point("verify/right", position), valid}
	}
	if refusal != nil {
		outcome.Refusal = new(refusal.Error())
		return outcome
	}
	outcome.Signature = &signature
	outcome.Verification = Verify(exhibit.Signed{PublicKey: r.key.XOnly(), Digest: r.run.Digest, Signature: signature})
	return outcome
}

func blamedPositions(refusal error) []int {
	if blame, ok := errors.AsType[*musig2.ContributionError](refusal); ok {
		return blame.Signers
	}
	return nil
}
