package cggmp

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/terms"
)

// Signing is the [ceremony.Arbiter] in which a quorum signs one digest, which is
// fixed before any nonce exists. Its methods Err, PublicKey, Signature and
// RecoveryID give the outcome.
type Signing struct {
	pausable
	*result
}

// NewSigning returns this signer's side of signing a digest, which each signer
// must compute itself from what it has approved. signers holds holder indices in
// ascending order, and party i is holder signers[i].
//
// Unless tweak is nil, the quorum signs for its key plus tweak·G. Each party must
// compute that scalar itself too, from a derivation path.
func (s *Signer) NewSigning(signers []int, tweak []byte, digest [32]byte) *Signing {
	run := &Signing{result: new(result)}
	run.Driver = s.drive("sign", signers, tweak, goal{digest: &digest, result: run.result})
	return run
}

// Recheck implements [ceremony.Arbiter].
func (s *Signing) Recheck(session ceremony.Session, round, accuser, accused int) error {
	return recheck(s.Driver, session, round, accuser, accused)
}

// A goal is a signature on a digest, or else a presignature.
type goal struct {
	digest *[32]byte
	result *result
	keep   func(session [32]byte, made completer)
}

func (s *Signer) terms(signers []int, tweak []byte) []ceremony.Term {
	return append(terms.Quorum(s.own.Public(), signers, tweak), s.moduli.Term())
}

func (s *Signer) name(action string) string {
	return layout.Scheme + "/" + string(s.own.Public().Curve()) + "/" + action + "/1"
}

func (s *Signer) drive(action string, signers []int, tweak []byte, goal goal) cosign.Driver {
	plan := ceremony.Plan{Parties: len(signers), Rounds: rounds(len(signers), goal.digest != nil)}
	if s == nil || s.moduli == nil {
		return cosign.Drive(plan, nil, ErrNoSetup)
	}
	plan.Name, plan.Terms = s.name(action), s.terms(signers, tweak)
	if goal.digest != nil {
		plan.Terms = append(plan.Terms, terms.Message(goal.digest[:]))
	}
	if s.own.Public().Curve() == curve.P256 {
		engine, err := newParty(p256.Group{}, s, signers, tweak, goal)
		return cosign.Drive(plan, engine, err)
	}
	engine, err := newParty(k256.Group{}, s, signers, tweak, goal)
	return cosign.Drive(plan, engine, err)
}

func recheck(d cosign.Driver, session ceremony.Session, round, accuser, accused int) error {
	engine, running := cosign.EngineOf(d).(interface {
		check(session ceremony.Session, round, verifier, sender int) error
	})
	if !running {
		return ceremony.ErrCannotJudge
	}
	return engine.check(session, round, accuser, accused)
}
