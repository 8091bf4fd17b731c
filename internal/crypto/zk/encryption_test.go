package zk

import (
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// encryptionOf returns Alice's statement as Bob sees it, and her prover.
func encryptionOf[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], x bignum.Nat) (Encryption[P, S], func(Encryption[P, S]) EncryptionProof) {
	random := stream("encryption")
	nonce := alice.key.N.Random(random)
	commitment, b := elGamalOf(g, paillier.ToScalar(g, x), random)
	return Encryption[P, S]{g, bob.pedersen, alice.publicKey, alice.key.Encrypt(x, nonce), commitment}, func(s Encryption[P, S]) EncryptionProof {
		if s.Key = alice.key; s.Verifier == bob.pedersen {
			s.Verifier = bob.publicPedersen
		}
		return s.Prove(here, x, nonce, b, random)
	}
}

func encryptionSubject[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S]) subject[EncryptionProof] {
	s, prove := encryptionOf(g, order(g).Sub(one))
	return subject[EncryptionProof]{
		proof: prove(s), size: EncryptionProofSize, verify: s.Verify,
		challenge: func(c Context, p EncryptionProof) []byte { return s.challenge(c, p.First).Bytes() },
		fields: withCommitted(map[string]field{
			"First.D": ciphertext("D", alice.key), "First.Y": point("Y"), "First.Z": point("Z"),
			"Z1": integer("x", 768).in("the ElGamal value"), "Z2": residue("z2", alice.key.N).in("the ciphertext"),
			"W": scalar("w", order(g)).in("the ElGamal nonce"),
		}, "x", "First.S", "First.T", "Z3"),
	}
}

func TestEncryption(t *testing.T) {
	t.Run("secp256k1", func(t *testing.T) { testEncryption(t, secp) })
	t.Run("p256", func(t *testing.T) { testEncryption(t, nist) })
}

func testEncryption[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S]) {
	honest := encryptionSubject(g)
	wantAccepted(t, "an honest proof", honest.verify(here, honest.proof))
	honest.test(t)

	s, prove := encryptionOf(g, one)
	proof, onlooker := prove(s), s
	onlooker.Verifier = bob.publicPedersen
	wantAccepted(t, "without the verifier's primes", onlooker.Verify(here, proof))
	commitment, _ := elGamalOf(g, g.NewScalar(2), stream("other"))
	other := Encryption[P, S]{renamed[P, S]{g}, alice.pedersen, bob.key, one, commitment}
	testStatement(t, s, other, func(s Encryption[P, S]) []byte { return s.challenge(here, proof.First).Bytes() })
	testCiphertexts(t, alice.key, func() error { return s.Verify(here, proof) }, &s.C)

	for equation, change := range map[string]func(*Encryption[P, S]){
		"the ElGamal nonce": func(s *Encryption[P, S]) { s.ElGamal.B = commitment.B },
		"the ElGamal value": func(s *Encryption[P, S]) { s.ElGamal.X = commitment.X },
		"the ciphertext":    func(s *Encryption[P, S]) { s.C = s.Key.Shift(s.C, one) },
	} {
		lie := s
		change(&lie)
		wantRefusal(t, "a false statement", lie.Verify(here, prove(lie)), equation, ErrEquation)
	}
	onlooker.Verifier = otherBases()
	wantRefusal(t, "a proof for another verifier", s.Verify(here, prove(onlooker)), "", ErrEquation)
	far, prove := encryptionOf(g, beyond(g, one, 512))
	wantRefusal(t, "x + q·2^512", far.Verify(here, prove(far)), "x", ErrRange)

	// With zeros for D and the nonce, the ciphertext's equation holds whatever C is.
	clear(proof.First.D)
	clear(proof.Z2)
	wantRefusal(t, "zeros", s.Verify(here, proof), "D", paillier.ErrUnit)
}

func FuzzEncryption(f *testing.F) { encryptionSubject(secp).fuzz(f) }
