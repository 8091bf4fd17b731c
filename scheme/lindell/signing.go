package lindell

import (
	"bytes"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/curve/p256"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
	"github.com/tutti/tutti/scheme/internal/drive"
	"github.com/tutti/tutti/scheme/internal/terms"
	"github.com/tutti/tutti/share/derive"
)

// The holders speak in turn, and the other sends an empty message.
const (
	roundCommit  = iota + 1 // the owner commits to its nonce
	roundNonce              // the helper sends its own
	roundOpen               // the owner opens
	roundEncrypt            // the helper sends s under encryption
	roundSign               // the owner sends s
)

func speaker(round int) int { return (round + 1) % 2 }

type nonce struct {
	_     struct{} `cbor:",toarray"`
	Point []byte
	Proof zk.KnowledgeProof
}

type opening struct {
	_     struct{} `cbor:",toarray"`
	Nonce nonce
	Salt  [32]byte
}

type encryptedSignature struct {
	_          struct{} `cbor:",toarray"`
	Ciphertext []byte
	Proof      zk.PartialProof
}

// framing bounds the CBOR around a message's fields.
const framing = 16

// With two parties there is nobody to echo to.
func rounds() (all []ceremony.Round) {
	const nonceSize = cosign.PointSize + zk.KnowledgeProofSize + framing
	for _, size := range []int{32, nonceSize, nonceSize + 32 + framing, paillier.CiphertextSize + zk.PartialProofSize + framing, cosign.ScalarSize} {
		all = append(all, ceremony.Round{MaxBroadcast: size, Echo: ceremony.EchoNone})
	}
	return all
}

// Signing is the [ceremony.Protocol] in which the two holders sign one digest.
type Signing struct {
	pausable
	result *cosign.Result
}

// NewSigning returns this holder's side of signing a digest, which each must
// compute itself from what it has approved. Party i is holder i.
//
// Unless tweak is nil, the pair signs for a derived key. Each party must get it from
// [derive.Child] itself. With invalid arguments no run starts; Err tells sooner.
func (s *Signer) NewSigning(tweak *derive.Tweak, digest [32]byte) *Signing {
	run, plan := &Signing{result: new(cosign.Result)}, ceremony.Plan{Parties: len(pair), Rounds: rounds()}
	var engine drive.Engine
	err := errNoSetup
	if s != nil && s.moduli != nil {
		public := s.own.Public()
		plan.Name = layout.Scheme + "/" + string(public.Curve()) + "/sign/1"
		plan.Terms = append(terms.Quorum(public, pair, tweak.Bytes()), s.moduli.Term(), terms.Message(digest[:]))
		if s.own.Index() == helper {
			plan.LastContribution = roundEncrypt // its last letter is empty
		}
		if public.Curve() == curve.P256 {
			engine, err = newParty(p256.Group{}, s, tweak.Bytes(), digest, run.result)
		} else {
			engine, err = newParty(k256.Group{}, s, tweak.Bytes(), digest, run.result)
		}
	}
	run.Driver = drive.New(plan, engine, err)
	return run
}

// PublicKey returns the compressed key under which the signature verifies, or
// nil if the run cannot start.
func (s Signing) PublicKey() []byte { return bytes.Clone(s.result.Key) }

// Signature returns the verified r ‖ s, with low s, or nil until the run is done.
func (s Signing) Signature() []byte { return bytes.Clone(s.result.Signature) }

// RecoveryID returns the two bits that recover the key from the signature, and
// whether the run is done.
func (s Signing) RecoveryID() (id byte, done bool) {
	return s.result.RecoveryID, s.result.Signature != nil
}
