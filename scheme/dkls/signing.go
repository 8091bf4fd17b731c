package dkls

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/ot/vole"
	"github.com/tutti/tutti/scheme/internal/terms"
	"github.com/tutti/tutti/share/derive"
)

type (
	greeter = drive.Greeter
	result  = cosign.Result
)

// Signing is the [ceremony.Greeter] in which a quorum signs one digest. Its
// methods Err, PublicKey, Signature and RecoveryID give the outcome.
type Signing struct {
	greeter
	*result
}

// NewSigning returns this signer's side of signing a digest, which each signer
// must compute itself from what it has approved. signers holds holder indices in
// ascending order, and party i is holder signers[i].
//
// Unless tweak is nil, the quorum signs for a derived key. Each party must get it from
// [derive.Child] itself. With invalid arguments no run starts; Err tells sooner.
func (s *Signer) NewSigning(signers []int, tweak *derive.Tweak, digest [32]byte) *Signing {
	plan := ceremony.Plan{Parties: len(signers), Rounds: rounds(), MaxGreeting: maxGreeting(len(signers))}
	run := &Signing{result: new(result)}
	var engine drive.Engine
	err := ErrShare
	if s != nil && s.own != nil {
		public := s.own.Public()
		plan.Name = "dkls23/" + string(public.Curve()) + "/sign/1"
		plan.Terms = append(terms.Quorum(public, signers, tweak.Bytes()),
			ceremony.Term{Name: "kind of multiplication", Value: []byte(vole.Variant)},
			terms.Message(digest[:]))
		if public.Curve() == curve.P256 {
			engine, err = newParty(p256.Group{}, s, signers, tweak.Bytes(), digest, run.result)
		} else {
			engine, err = newParty(k256.Group{}, s, signers, tweak.Bytes(), digest, run.result)
		}
	}
	run.Driver = drive.New(plan, engine, err)
	return run
}
