// Package forge runs two published forgeries on MuSig with one nonce a signer:
// Wagner's birthday attack (Drijvers et al., "On the Security of Two-Round
// Multi-Signatures") and the ROS attack (Benhamouda et al., "On the (in)security
// of ROS"). Their only victims are made here, with throwaway keys.
//
// Both rest on one fact. In run i the victim answers sᵢ = kᵢ + eᵢ·x, where x is
// its share of the group's secret, and the attacker's nonce decides eᵢ while kᵢ
// stays put. She opens many runs, picks weights wᵢ, and takes Σ wᵢ·kᵢ·G as the
// nonce of a forgery. If she can then make Σ wᵢ·eᵢ equal that forgery's challenge,
// Σ wᵢ·sᵢ is the victim's partial for it. With nonce pairs kᵢ is k₁ + b·k₂, and
// does not stay put.
package forge

import (
	"encoding/binary"
	"io"

	"github.com/tutti/tutti/curve/secp256k1"
	"github.com/tutti/tutti/lab/internal/exhibit"
	"github.com/tutti/tutti/observe"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/signature/bip340"
)

// uncut is the size in bits of BIP-340's challenge.
const uncut = 256

// Places in the key list.
const (
	victimIndex = iota
	attackerIndex
)

// group is the public side of the victim and the attacker, under the library's
// KeyAgg.
type group struct {
	keys          []musig2.PublicKey
	key           secp256k1.Affine // Q, with an even y
	keyX          exhibit.Word
	challengeBits int
}

// member is the secret side of one of them.
type member struct {
	secret *musig2.SecretKey
	// share is the secret times its coefficient, negated along with Q.
	share secp256k1.Scalar
}

func newGroup(rand io.Reader, challengeBits int) (g *group, members [2]member, err error) {
	secrets, err := exhibit.NewSecrets(rand, len(members))
	if err != nil {
		return nil, members, err
	}
	g = &group{keys: exhibit.PublicKeys(secrets), challengeBits: challengeBits}
	key, record, err := exhibit.Aggregate(g.keys)
	if err != nil {
		return nil, members, err
	}
	g.key, g.keyX = record.Affine("keyagg/key", observe.Group), key.XOnly()
	odd := g.key.OddY()
	g.key.CondNeg(&g.key, odd)
	for i, secret := range secrets {
		share := record.Scalar("keyagg/coefficient", i)
		share.Mul(&share, new(secp256k1.Scalar).SetReducedBytes(new(secret.Bytes())))
		members[i] = member{secret, *share.CondNeg(&share, odd)}
	}
	return g, members, nil
}

// challenge is BIP-340's, or as many of its leading bits as the group uses.
func (g *group) challenge(nonceX, digest *exhibit.Word) secp256k1.Scalar {
	e := bip340.Challenge(nonceX, &g.keyX, digest[:])
	if g.challengeBits != uncut {
		whole := e.Bytes()
		e.SetUint64(binary.BigEndian.Uint64(whole[:]) >> (64 - g.challengeBits))
	}
	return e
}

// countValid verifies signatures under the group's key. Uncut ones are the
// library's to judge.
func (g *group) countValid(signatures ...exhibit.Signed) (valid int) {
	if g.challengeBits != uncut {
		for i := range signatures {
			if g.validWithCutChallenge(&signatures[i]) {
				valid++
			}
		}
		return valid
	}
	key, err := bip340.ParsePublicKey(g.keyX[:])
	if err != nil {
		return 0
	}
	entries := make([]bip340.ParsedEntry, len(signatures))
	for i := range signatures {
		entries[i] = bip340.ParsedEntry{PublicKey: key, Message: signatures[i].Digest[:], Signature: signatures[i].Signature[:]}
	}
	return len(entries) - len(bip340.VerifyParsedBatch(entries, 1))
}

// validWithCutChallenge is BIP-340's equation with nothing changed but e.
func (g *group) validWithCutChallenge(signed *exhibit.Signed) bool {
	var nonce secp256k1.Affine
	var s secp256k1.Scalar
	if nonce.SetXOnly(signed.Signature[:32]) != nil || s.SetCanonicalBytes(signed.Signature[32:]) != nil {
		return false
	}
	e := g.challenge(new(nonce.X()), &signed.Digest)
	return new(secp256k1.Point).VarTimeDoubleScalarBaseMult(&s, e.Neg(&e), &g.key).EqualAffine(&nonce)
}
