package zk

import (
	"math/big"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// decryptionOf is Alice's statement after each of so many peers has multiplied by
// 2^768 and added 2^1792, the most that Π-aff-g allows. Below zero, they subtract.
func decryptionOf[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], random *hedge.Stream, peers int64) (Decryption[P, S], bignum.Nat) {
	key, x := alice.key, order(g).Sub(one)
	encrypt := func(m *big.Int) bignum.Nat {
		return key.Encrypt(nat(new(big.Int).Mod(m, toBig(key.N.Nat()))), key.N.Random(random))
	}
	k, added, own := toBig(x), toBig(x.Lsh(768).Add(one.Lsh(1792))), toBig(one.Lsh(MaskBits).Sub(one))
	added.Mul(added, big.NewInt(peers))
	own.Mul(own, big.NewInt(max(-peers, 1)))
	y := new(big.Int).Mul(k, k)
	y.Add(y, added).Sub(y, own).Mod(y, toBig(order(g)))
	base := randomPoint(g, random)
	return Decryption[P, S]{
		Group: g, Key: key, K: encrypt(k), D: encrypt(added), F: encrypt(own),
		X: g.BaseMul(paillier.ToScalar(g, x)), Y: base.Mul(paillier.ToScalar(g, nat(y))), Base: base,
	}, x
}

// proveCheaply has the same masks in each round, which is valid but hides nothing.
func (s Decryption[P, S]) proveCheaply(x, y, nonce bignum.Nat, rounds int) (proof DecryptionProof) {
	g, n, random := s.Group, s.Key.N, stream("masks")
	alpha, beta, r := paillier.RandomBits(random, 768), paillier.RandomBits(random, 2320), n.Random(random)
	first := decryptionFirst{
		A: s.Key.N2.Encode(s.Key.Affine(s.Key.Negate(s.K), alpha, beta, r)),
		B: s.Base.Mul(paillier.ToScalar(g, beta)).Bytes(), C: g.BaseMul(paillier.ToScalar(g, alpha)).Bytes(),
	}
	answers := [2]decryptionRound{
		{First: first, Z: alpha.Bytes(96), W: beta.Bytes(290), Nu: n.Encode(r)},
		{First: first, Z: encodeInteger(768, alpha.Add(x)), W: encodeInteger(2320, beta.Add(y)), Nu: n.Encode(n.Mul(r, nonce))},
	}
	for range rounds {
		proof = append(proof, answers[0])
	}
	for round, bits := 0, s.challenge(here, proof); round < rounds; round++ {
		proof[round] = answers[bits[round%Rounds].Bit(0)]
	}
	return proof
}

func decryptionSubject[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S]) subject[DecryptionProof] {
	s, x := decryptionOf(g, stream("decryption"), 2)
	y, nonce := s.open(x)
	return subject[DecryptionProof]{
		proof: s.proveCheaply(x, y, nonce, Rounds), size: DecryptionProofSize, verify: s.Verify,
		challenge: func(c Context, p DecryptionProof) []byte { return joined(s.challenge(c, p)) },
		fields: map[string]field{
			"First.A": ciphertext("A", alice.key), "First.B": point("B"), "First.C": point("C"),
			"Z": integer("x", 768).in("the factor's point"), "W": integer("y", 2320).in("the plaintext's point"),
			"Nu": residue("the nonce", alice.key.N).in("the ciphertext"),
		},
	}
}

func TestDecryption(t *testing.T) {
	sweep.Slow(t)
	decryptionSubject(secp).test(t)
	s, x := decryptionOf(secp, stream("lies"), 2)
	y, nonce := s.open(x)
	proof, g := s.proveCheaply(x, y, nonce, Rounds), secp.Generator()
	testCounts(t, func(rounds int) error { return s.Verify(here, s.proveCheaply(x, y, nonce, rounds)) })
	testCiphertexts(t, alice.key, func() error { return s.Verify(here, proof) }, &s.K, &s.D, &s.F)
	testStatement(t, s, secpDecryption{secpRenamed, bob.key, one, one, one, g, g, g}, func(s secpDecryption) []byte { return joined(s.challenge(here, nil)) })

	for equation, change := range map[string]func(*secpDecryption){
		"the factor's point":    func(s *secpDecryption) { s.X = s.X.Add(g) },
		"the plaintext's point": func(s *secpDecryption) { s.Y = s.Y.Add(s.Base) },
		"the ciphertext":        func(s *secpDecryption) { s.F = s.Key.Shift(s.F, one) },
	} {
		lie := s
		change(&lie)
		wantRefusal(t, "a false statement", lie.Verify(here, lie.proveCheaply(x, y, nonce, Rounds)), equation, ErrEquation)
	}

	// y + N has the same ciphertext, and is another scalar.
	wrapped, n := s, s.Key.N.Nat()
	wrapped.Y = s.Y.Add(s.Base.Mul(paillier.ToScalar(secp, n)))
	wantRefusal(t, "y + N", wrapped.Verify(here, wrapped.proveCheaply(x, y.Add(n), nonce, Rounds)), "y", ErrRange)
	far := beyond(secp, x, 520)
	y, nonce = s.open(far)
	wantRefusal(t, "x + q·2^520", s.Verify(here, s.proveCheaply(far, y, nonce, Rounds)), "x", ErrRange)
}

// No signer may be blamed for what 127 others did within their proofs' slack.
func TestDecryptionIsCompleteAtTheExtremes(t *testing.T) {
	sweep.Slow(t)
	t.Run("most negative", func(t *testing.T) {
		sweep.Case(t, 0, 2)
		testDecryptionIsComplete(t, secp, -127, alice.key)
	})
	t.Run("largest", func(t *testing.T) {
		sweep.Case(t, 1, 2)
		testDecryptionIsComplete(t, nist, 127, alice.publicKey)
	})
	for _, peers := range []int64{-127, 127} {
		s, x := decryptionOf(secp, stream("extremes"), peers)
		if y, _ := s.open(x); !y.Fits(2320 - 512) {
			t.Errorf("with %d peers, the mask does not hide y", peers)
		}
	}
}

func testDecryptionIsComplete[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S], peers int64, verifiers *paillier.Key) {
	random := stream("complete")
	s, x := decryptionOf(g, random, peers)
	proof := must(s.Prove(here, x, random))
	s.Key = verifiers
	wantAccepted(t, "an honest proof", s.Verify(here, proof))
	decryptionSubject(g).testShape(t, proof, Rounds)
}

func FuzzDecryption(f *testing.F) { decryptionSubject(nist).fuzz(f) }
