package cggmp

import (
	"bytes"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/terms"
	"github.com/tutti/tutti/share/derive"
)

// Signing is the [ceremony.Arbiter] in which a quorum signs one digest, which is
// fixed before any nonce exists.
type Signing struct {
	pausable
	outcome
}

// NewSigning returns this signer's side of signing a digest, which each signer
// must compute itself from what it has approved. signers lists holder indices in
// ascending order, and party i is holder signers[i].
//
// Unless tweak is nil, the quorum signs for a derived key. Each party must get it from
// [derive.Child] itself. With invalid arguments no run starts; Err tells sooner.
func (s *Signer) NewSigning(signers []int, tweak *derive.Tweak, digest [32]byte) *Signing {
	run := &Signing{outcome: outcome{new(cosign.Result)}}
	run.Driver = s.start("sign", signers, tweak.Bytes(), goal{digest: &digest, result: run.result})
	return run
}

// Recheck implements [ceremony.Arbiter].
func (s *Signing) Recheck(session ceremony.Session, round, accuser, accused int) error {
	return recheck(s.Driver, session, round, accuser, accused)
}

// A goal is a signature on a digest, or else a presignature.
type goal struct {
	digest *[32]byte
	result *cosign.Result
	keep   func(session [32]byte, made completer)
}

func (s *Signer) terms(signers []int, tweak []byte) []ceremony.Term {
	return append(terms.Quorum(s.own.Public(), signers, tweak), s.moduli.Term())
}

func (s *Signer) name(action string) string {
	return layout.Scheme + "/" + string(s.own.Public().Curve()) + "/" + action + "/1"
}

func (s *Signer) start(action string, signers []int, tweak []byte, goal goal) drive.Driver {
	plan := ceremony.Plan{Parties: len(signers), Rounds: rounds(len(signers), goal.digest != nil)}
	if s == nil || s.moduli == nil {
		return drive.New(plan, nil, errNoSetup)
	}
	plan.Name, plan.Terms = s.name(action), s.terms(signers, tweak)
	if goal.digest != nil {
		plan.Terms = append(plan.Terms, terms.Message(goal.digest[:]))
	}
	if s.own.Public().Curve() == curve.P256 {
		engine, err := newParty(p256.Group{}, s, signers, tweak, goal)
		return drive.New(plan, engine, err)
	}
	engine, err := newParty(k256.Group{}, s, signers, tweak, goal)
	return drive.New(plan, engine, err)
}

func recheck(d drive.Driver, session ceremony.Session, round, accuser, accused int) error {
	engine, running := drive.EngineOf(d).(interface {
		check(session ceremony.Session, round, verifier, sender int) error
	})
	if !running {
		return ceremony.ErrCannotJudge
	}
	return engine.check(session, round, accuser, accused)
}

type driver = drive.Driver

type pausable struct{ drive.Pausable }

// Err returns what is wrong with the constructor's arguments, if anything. No run
// then starts. A run that fails later reports that itself.
func (p pausable) Err() error { return p.Plan().Err }

type outcome struct{ result *cosign.Result }

// PublicKey returns the compressed key under which the signature verifies, or
// nil if the run cannot start.
func (o outcome) PublicKey() []byte { return bytes.Clone(o.result.Key) }

// Signature returns the verified r ‖ s, with low s, or nil until the run is done.
func (o outcome) Signature() []byte { return bytes.Clone(o.result.Signature) }

// RecoveryID returns the two bits that recover the key from the signature, and
// whether the run is done.
func (o outcome) RecoveryID() (id byte, done bool) {
	return o.result.RecoveryID, o.result.Signature != nil
}
