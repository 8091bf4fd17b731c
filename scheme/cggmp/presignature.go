package cggmp

import (
	"fmt"
	"sync/atomic"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/internal/base/wire"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/terms"
	"github.com/tutti/tutti/share/derive"
	"github.com/tutti/tutti/signature/ecdsa"
)

// Presigning is the [ceremony.Arbiter] in which a quorum does all the work of a
// signature before there is a message. It cannot pause between rounds.
type Presigning struct {
	driver
	made *Presignature
}

// NewPresigning takes signers and tweak as [Signer.NewSigning] does. The tweak
// is fixed now: choosing it once the nonce is known would weaken the key.
func (s *Signer) NewPresigning(signers []int, tweak *derive.Tweak) *Presigning {
	run := &Presigning{made: &Presignature{unspent: new(atomic.Pointer[completer])}}
	run.driver = s.start("presign", signers, tweak.Bytes(), goal{result: new(cosign.Result), keep: func(session [32]byte, made completer) {
		run.made.id, run.made.terms = session, s.digestTerms(run.Plan().Terms)
		run.made.unspent.Store(&made)
	}})
	return run
}

// Err is as [Signing.Err].
func (p Presigning) Err() error { return p.Plan().Err }

// Recheck implements [ceremony.Arbiter].
func (p *Presigning) Recheck(session ceremony.Session, round, accuser, accused int) error {
	return recheck(p.driver, session, round, accuser, accused)
}

// Presignature returns nil until the run is done.
func (p *Presigning) Presignature() *Presignature {
	if p.made.id == [32]byte{} && p.made.unspent.Load() == nil {
		return nil
	}
	return p.made
}

func (s *Signer) digestTerms(agreed []ceremony.Term) [32]byte {
	return transcript.Sum("tutti/cggmp/terms", transcript.Int(s.own.Index()), wire.Marshal(agreed))
}

// A Presignature signs one message. Two would reveal the key, so it exists in
// memory only, and any attempt to use it spends it and all its copies.
type Presignature struct {
	id, terms [32]byte
	// The atomic pointer also keeps fmt's reflection from the secrets.
	unspent *atomic.Pointer[completer]
}

// A completer is a presignature without its curve's types.
type completer interface {
	completion(digest [32]byte, rounds int, to *cosign.Result) drive.Engine
	Erase()
}

// ID is public, and the same for all signers, who can use it to pick the same presignature.
func (p *Presignature) ID() [32]byte { return p.id }

func (p *Presignature) spend() completer {
	if p == nil || p.unspent == nil {
		return nil
	}
	if secrets := p.unspent.Swap(nil); secrets != nil {
		return *secrets
	}
	return nil
}

// Discard spends the presignature.
func (p *Presignature) Discard() {
	if secrets := p.spend(); secrets != nil {
		secrets.Erase()
	}
}

// Format prints a placeholder.
func (Presignature) Format(f fmt.State, _ rune) { fmt.Fprint(f, "cggmp.Presignature(hidden)") }

// Completion is the [ceremony.Protocol] that signs with a presignature.
type Completion struct {
	driver
	outcome
}

// NewCompletion spends the presignature, even if it then refuses: signers and
// tweak must be those that it was made with, by this signer.
//
// It hashes the message itself. With the nonce known, whoever could choose a bare
// digest could get a signature on another.
func (s *Signer) NewCompletion(p *Presignature, signers []int, tweak *derive.Tweak, hash ecdsa.Hash, message []byte) *Completion {
	plan := ceremony.Plan{Parties: len(signers), Rounds: []ceremony.Round{{MaxBroadcast: cosign.ScalarSize, Echo: ceremony.EchoNone}}}
	if len(signers) > 2 {
		// An empty round shows that all are in one session. Otherwise a signer who sent
		// two hellos could take the partials, and leave the others waiting for each other.
		plan.Rounds = append([]ceremony.Round{{Echo: ceremony.EchoNone}}, plan.Rounds...)
	}
	run, secrets := &Completion{outcome: outcome{new(cosign.Result)}}, p.spend()
	digest, known := hash.Sum(message)
	var err error
	if !known {
		err = errHash
	}
	switch {
	case secrets == nil:
		err = ErrSpent
	case s == nil || s.moduli == nil:
		err = errNoSetup
	default:
		if plan.Name, plan.Terms = s.name("complete"), s.terms(signers, tweak.Bytes()); s.digestTerms(plan.Terms) != p.terms {
			err = ErrOtherTerms
		}
		plan.Terms = append(plan.Terms, ceremony.Term{Name: "presignature", Value: p.id[:]}, terms.Message(digest[:]))
	}
	var engine drive.Engine
	if err == nil {
		engine = secrets.completion(digest, len(plan.Rounds), run.result)
	} else if secrets != nil {
		secrets.Erase()
	}
	run.driver = drive.New(plan, engine, err)
	return run
}

// Err is as [Signing.Err].
func (c Completion) Err() error { return c.Plan().Err }
