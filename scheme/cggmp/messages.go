package cggmp

import (
	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/crypto/paillier"
	"github.com/tutti/tutti/internal/crypto/zk"
	"github.com/tutti/tutti/scheme/internal/cosign"
)

// Everything is broadcast, also what only one peer checks, so that all can judge
// a complaint. Lists by peer leave their sender out.
const (
	roundCommit = iota + 1
	roundMultiply
	roundReveal
	roundClose // a partial signature, nothing, or evidence if the sums are wrong
)

// Each signer encrypts two values, and multiplies each peer's first by two factors.
const (
	valueK, valueGamma     = 0, 1
	factorGamma, factorKey = 0, 1
)

type committing struct {
	_           struct{}  `cbor:",toarray"`
	Ciphertexts [2][]byte // K and G
	// ElGamal is the key Y, then the commitments to k and to γ.
	ElGamal [5][]byte
	Proofs  [][2]zk.EncryptionProof
}

type multiplying struct {
	_        struct{} `cbor:",toarray"`
	Gamma    []byte
	Proof    zk.LogarithmProof
	Products [][2]product
}

// A product is a factor times the peer's k plus a mask, and that mask under the sender's key.
type product struct {
	_     struct{} `cbor:",toarray"`
	D, F  []byte
	Proof zk.AffineProof
}

type revealing struct {
	_ struct{} `cbor:",toarray"`
	// Delta is a share of k·γ. DeltaPoint is k_i·Γ, and ChiPoint a share of k·x times Γ.
	Delta, DeltaPoint, ChiPoint []byte
	Proof                       zk.LogarithmProof
}

type evidence struct {
	_        struct{} `cbor:",toarray"`
	Sum      zk.DecryptionProof
	Products []zk.PublicAffineProof
}

func rounds(signers int, signs bool) []ceremony.Round {
	const (
		framing    = 16
		point      = cosign.PointSize + framing
		ciphertext = paillier.CiphertextSize + framing
	)
	peers := max(signers-1, 0)
	// A partial signature must wait for the echo. Evidence may travel with it.
	beforeClosing := ceremony.EchoWithNext
	if signs {
		beforeClosing = ceremony.EchoFirst
	}
	return []ceremony.Round{
		{MaxBroadcast: 2*ciphertext + 5*point + peers*2*zk.EncryptionProofSize, Echo: ceremony.EchoFirst},
		// The commitments already fix Γ, and the rest matters to one peer only.
		{MaxBroadcast: point + zk.LogarithmProofSize + peers*2*(2*ciphertext+zk.AffineProofSize), Echo: ceremony.EchoWithNext},
		{MaxBroadcast: 3*point + zk.LogarithmProofSize, Echo: beforeClosing},
		{MaxBroadcast: zk.DecryptionProofSize + peers*zk.PublicAffineProofSize, Echo: ceremony.EchoNone},
	}
}

// slot is a peer's place in a sender's lists.
func slot(sender, peer int) int {
	if peer > sender {
		return peer - 1
	}
	return peer
}
