package cggmp

import (
	"crypto/sha256"
	"errors"
	"slices"
	"testing"

	"golang.org/x/crypto/sha3"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/sim/adversary"
	"github.com/tutti/tutti/scheme/internal/cosign/cosigntest"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/share/derive"
	"github.com/tutti/tutti/signature/ecdsa"
)

func sign(t *testing.T, signers []*Signer, quorum []int, key, tweak []byte, digest [32]byte) {
	t.Helper()
	var parties []ceremony.Protocol
	for _, holder := range quorum {
		parties = append(parties, signers[holder].NewSigning(quorum, derive.NewTweak(tweak), digest))
	}
	t.Logf("signing by %v: %+v", quorum, finish(t, parties))
	mustVerify(t, signers[0].own.Public().Curve(), key, digest, parties)
}

func presignAndSign(t *testing.T, signers []*Signer, quorum []int, key, tweak []byte) {
	t.Helper()
	var parties []ceremony.Protocol
	for _, holder := range quorum {
		parties = append(parties, signers[holder].NewPresigning(quorum, derive.NewTweak(tweak)))
	}
	t.Logf("presigning by %v: %+v", quorum, finish(t, parties))
	for place, holder := range quorum {
		parties[place] = signers[holder].NewCompletion(parties[place].(*Presigning).Presignature(), quorum, derive.NewTweak(tweak), ecdsa.SHA256, someMessage)
	}
	finish(t, parties)
	mustVerify(t, signers[0].own.Public().Curve(), key, someDigest, parties)
}

// signInTurn lets derived keys, edge digests and presignatures take turns among the quorums.
func signInTurn(t *testing.T, c curve.Name, threshold, holders int, quorums [][]int) {
	signers := deal(c, threshold, holders)
	for i, quorum := range quorums {
		turn := i + threshold + slices.Index(cosigntest.Curves, c)
		key, tweak := signers[0].own.Public().Key(), []byte(nil)
		if turn%3 > 0 {
			key, tweak = cosigntest.Child(signers[0].own.Public(), turn)
		}
		if turn%2 == 0 {
			sign(t, signers, quorum, key, tweak, cosigntest.EdgeDigests(c)[turn%5])
		} else {
			presignAndSign(t, signers, quorum, key, tweak)
		}
	}
}

func TestEveryQuorumSigns(t *testing.T) {
	sweep.Case(t, 0, 2)
	for _, c := range cosigntest.Curves {
		signInTurn(t, c, 1, 2, cosigntest.Quorums(1, 2))
		signInTurn(t, c, 2, 2, cosigntest.Quorums(2, 2))
	}
	// The recorded runs are the other two quorums on secp256k1.
	signInTurn(t, curve.Secp256k1, 2, 3, [][]int{{0, 2}, {1, 2}})
}

func TestMoreQuorumsSign(t *testing.T) {
	sweep.Case(t, 1, 2)
	signInTurn(t, curve.P256, 2, 3, cosigntest.Quorums(2, 3))
	signInTurn(t, curve.Secp256k1, 3, 5, [][]int{{0, 2, 4}, {1, 3, 4}})
}

func TestEdgeDigests(t *testing.T) {
	for _, c := range cosigntest.Curves {
		signers := deal(c, 1, 2)
		for _, digest := range cosigntest.EdgeDigests(c) {
			sign(t, signers, []int{1}, signers[0].own.Public().Key(), nil, digest)
		}
	}
}

func TestPausingAfterEveryRound(t *testing.T) {
	sweep.Slow(t)
	mustVerify(t, curve.Secp256k1, groupKey(), someDigest, pairSigning().Finished)
	mustVerify(t, curve.Secp256k1, groupKey(), someDigest, trioSigning().Finished)
}

func TestEachHash(t *testing.T) {
	keccak := sha3.NewLegacyKeccak256()
	keccak.Write(someMessage)
	for hash, digest := range map[ecdsa.Hash][32]byte{ecdsa.SHA256: someDigest, ecdsa.DoubleSHA256: sha256.Sum256(someDigest[:]), ecdsa.Keccak256: [32]byte(keccak.Sum(nil))} {
		var parties []ceremony.Protocol
		for holder := range 2 {
			parties = append(parties, group()[holder].NewCompletion(presignature(pairPresigning(), holder), []int{0, 1}, nil, hash, someMessage))
		}
		if cost := finish(t, parties); cost.Rounds != 1 || cost.Bytes != 64 {
			t.Errorf("it takes %+v", cost)
		}
		mustVerify(t, curve.Secp256k1, groupKey(), digest, parties)
	}
}

func TestSignersMustAgreeOnTerms(t *testing.T) {
	signers, quorum := group(), []int{0, 1}
	shares := []*share.Share{signers[0].own, signers[1].own, signers[2].own}
	otherSetup := cosigntest.Must(ParseSigner(shares[1], modulitest.Deal(layout, shares, []byte{1})[1]))
	complete := func(r *adversary.Recording, holder int, message string) *Completion {
		return signers[holder].NewCompletion(presignature(r, holder), quorum, nil, ecdsa.SHA256, []byte(message))
	}
	another := presignature(pairPresigning(), 1)
	another.id[0] ^= 1
	signing := func() *Signing { return signers[0].NewSigning(quorum, nil, someDigest) }
	for _, c := range []struct {
		term         string
		ours, theirs ceremony.Protocol
	}{
		{"message", signing(), signers[1].NewSigning(quorum, nil, [32]byte{})},
		{"derived key", signing(), signers[1].NewSigning(quorum, derive.NewTweak(k256Group.NewScalar(1).Bytes()), someDigest)},
		{"set of Paillier keys", signing(), otherSetup.NewSigning(quorum, nil, someDigest)},
		{"message", complete(pairPresigning(), 0, "a"), complete(pairPresigning(), 1, "b")},
		{"presignature", complete(pairPresigning(), 0, "a"), signers[1].NewCompletion(another, quorum, nil, ecdsa.SHA256, []byte("a"))},
	} {
		err := ceremony.Rehearse(c.ours, c.theirs)
		if differs, ok := errors.AsType[*ceremony.TermError](err); !ok || differs.Term != c.term {
			t.Errorf("another %s: %v", c.term, err)
		}
	}
}

func TestAPartyOutOfPlaceStops(t *testing.T) {
	quorum := []int{0, 1}
	for _, run := range []ceremony.Protocol{
		group()[0].NewSigning(quorum, nil, someDigest),
		group()[0].NewCompletion(presignature(pairPresigning(), 0), quorum, nil, ecdsa.SHA256, someMessage),
	} {
		_, err := run.Round(pairPresigning().Session(1, 1), 1, nil)
		wantFailure(t, err, errPlace, ceremony.Aborted)
	}
}

func TestSecretsDoNotPrint(t *testing.T) {
	s, quorum, made := group()[0], []int{0, 1}, presignature(pairPresigning(), 0)
	modulitest.WantHidden(t, s, *s, made, *made, NewSetup(s.own, modulitest.Primes(0, PrimesPerHolder)),
		s.NewSigning(quorum, nil, someDigest), s.NewPresigning(quorum, nil), s.NewCompletion(made, quorum, nil, ecdsa.SHA256, nil))
}
