package zk

import (
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// affineOf is Alice's statement to Bob. It has both parties' primes, for speed.
func affineOf[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], random *hedge.Stream) (Affine[P, S], AffineWitness) {
	s := Affine[P, S]{Group: g, Receiver: bob.key, Prover: alice.key, C: bob.key.N2.Random(random)}
	w := s.masks(paillier.FromScalar(RandomScalar(g, random)), paillier.RandomBits(random, MaskBits), random)
	return s.about(w), w
}

func (s Affine[P, S]) about(w AffineWitness) Affine[P, S] {
	s.D, s.Y = s.Receiver.Affine(s.C, w.X, w.Y, w.NonceD), s.Prover.Encrypt(w.Y, w.NonceY)
	s.X = s.Group.BaseMul(paillier.ToScalar(s.Group, w.X))
	return s
}

func (s Affine[P, S]) with(receiver, prover *paillier.Key) Affine[P, S] {
	s.Receiver, s.Prover = receiver, prover
	return s
}

// proveCheaply has the same masks in each round, which is valid but hides nothing.
func (s Affine[P, S]) proveCheaply(w AffineWitness, rounds int) (proof PublicAffineProof) {
	masks := func() AffineWitness {
		random := stream("masks")
		return s.masks(paillier.RandomBits(random, 768), paillier.RandomBits(random, 1792), random)
	}
	first := s.first(masks())
	var answers [2]affineRound
	for bit := range answers {
		m, e := masks(), bignum.FromUint64(uint64(bit))
		answers[bit] = affineRound{First: first, Z1: respond(768, m.X, e, w.X), Z2: respond(1792, m.Y, e, w.Y)}
		s.respondNonces(&answers[bit], m, e, w)
	}
	for range rounds {
		proof = append(proof, answers[0])
	}
	for round, bits := 0, s.publicChallenge(here, proof); round < rounds; round++ {
		proof[round] = answers[bits[round%Rounds].Bit(0)]
	}
	return proof
}

func affineFields(prefix string) map[string]field {
	return map[string]field{
		prefix + "First.A": ciphertext("A", bob.key), prefix + "First.Bx": point("Bx"), prefix + "First.By": ciphertext("By", alice.key),
		prefix + "Z1": integer("x", 768).in("the factor's point"), prefix + "Z2": integer("y", 1792).in("the product"),
		prefix + "W": residue("w", bob.key.N).in("the product"), prefix + "Wy": residue("wy", alice.key.N).in("the mask"),
	}
}

func affineSubject[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S]) subject[AffineProof] {
	random := stream("affine")
	s, w := affineOf(g, random)
	fields := withCommitted(affineFields("Round."), "x", "Commitments.S", "Commitments.E", "Z3")
	return subject[AffineProof]{
		proof: s.with(bob.publicKey, alice.key).Prove(here, bob.publicPedersen, w, random), size: AffineProofSize,
		verify: func(c Context, p AffineProof) error {
			return s.with(bob.key, alice.publicKey).Verify(c, bob.pedersen, p)
		},
		challenge: func(c Context, p AffineProof) []byte { return s.challenge(c, bob.pedersen, p).Bytes(32) },
		fields:    withCommitted(fields, "y", "Commitments.T", "Commitments.F", "Z4"),
	}
}

func publicAffineSubject[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S]) subject[PublicAffineProof] {
	s, w := affineOf(g, stream("affine"))
	return subject[PublicAffineProof]{
		proof: s.proveCheaply(w, Rounds), size: PublicAffineProofSize, verify: s.VerifyPublicly, fields: affineFields(""),
		challenge: func(c Context, p PublicAffineProof) []byte { return joined(s.publicChallenge(c, p)) },
	}
}

// testAffineLies takes a function that proves a statement, true or not, and returns a verifier.
func testAffineLies[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S], prove func(Affine[P, S], AffineWitness) func(Affine[P, S]) error) {
	s, w := affineOf(g, stream("lies"))
	for equation, change := range map[string]func(*Affine[P, S]){
		"the factor's point": func(s *Affine[P, S]) { s.X = s.X.Add(g.Generator()) },
		"the product":        func(s *Affine[P, S]) { s.D = s.Receiver.Shift(s.D, one) },
		"the mask":           func(s *Affine[P, S]) { s.Y = s.Prover.Shift(s.Y, one) },
	} {
		lie := s
		change(&lie)
		wantRefusal(t, "a false statement", prove(lie, w)(lie), equation, ErrEquation)
	}
	for name, far := range map[string]AffineWitness{
		"x": {beyond(g, w.X, 520), w.Y, w.NonceD, w.NonceY}, "y": {w.X, beyond(g, w.Y, 1544), w.NonceD, w.NonceY},
	} {
		lie := s.about(far)
		wantRefusal(t, "a witness out of range", prove(lie, far)(lie), name, ErrRange)
	}
	verify := prove(s, w)
	testCiphertexts(t, bob.key, func() error { return verify(s) }, &s.C, &s.D)
	testCiphertexts(t, alice.key, func() error { return verify(s) }, &s.Y)
}

func TestAffine(t *testing.T) {
	honest := affineSubject(secp)
	wantAccepted(t, "on secp256k1", honest.verify(here, honest.proof))
	onP256 := affineSubject(nist)
	wantAccepted(t, "on P-256", onP256.verify(here, onP256.proof))
	s, w := affineOf(secp, stream("affine"))
	wantAccepted(t, "without any primes", s.with(bob.publicKey, alice.publicKey).Verify(here, bob.publicPedersen, honest.proof))
	honest.test(t)

	other := s.Prove(here, otherBases(), w, stream("other"))
	wantRefusal(t, "a proof for another verifier", honest.verify(here, other), "", ErrEquation)
	if s.challenge(here, bob.pedersen, other).Equal(s.challenge(here, alice.pedersen, other)).Bool() {
		t.Error("the challenge leaves out the verifier")
	}
	testAffineLies(t, secp, func(s secpAffine, w AffineWitness) func(secpAffine) error {
		proof := s.Prove(here, bob.pedersen, w, stream("lie"))
		return func(s secpAffine) error { return s.Verify(here, bob.pedersen, proof) }
	})
}

func TestAffineChallengesCoverTheStatement(t *testing.T) {
	s, _ := affineOf(secp, stream("affine"))
	other := secpAffine{secpRenamed, alice.key, bob.key, one, one, one, secp.Generator()}
	testStatement(t, s, other, func(s secpAffine) []byte { return s.challenge(here, bob.pedersen, AffineProof{}).Bytes(32) })
	testStatement(t, s, other, func(s secpAffine) []byte { return joined(s.publicChallenge(here, nil)) })
}

func TestPublicAffine(t *testing.T) {
	sweep.Slow(t)
	publicAffineSubject(secp).test(t)
	s, w := affineOf(secp, stream("affine"))
	testCounts(t, func(rounds int) error { return s.VerifyPublicly(here, s.proveCheaply(w, rounds)) })
	testAffineLies(t, secp, func(s secpAffine, w AffineWitness) func(secpAffine) error {
		proof := s.proveCheaply(w, Rounds)
		return func(s secpAffine) error { return s.VerifyPublicly(here, proof) }
	})
}

func TestPublicAffineIsComplete(t *testing.T) {
	sweep.Slow(t)
	t.Run("secp256k1", func(t *testing.T) {
		sweep.Case(t, 1, 2)
		testPublicAffineIsComplete(t, secp)
	})
	t.Run("p256", func(t *testing.T) {
		sweep.Case(t, 0, 2)
		testPublicAffineIsComplete(t, nist)
	})
}

func testPublicAffineIsComplete[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S]) {
	random := stream("complete")
	s, w := affineOf(g, random)
	proof := must(s.ProvePublicly(here, w, random))
	wantAccepted(t, "an honest proof", s.VerifyPublicly(here, proof))
	publicAffineSubject(g).testShape(t, proof, Rounds)
}

func FuzzAffine(f *testing.F)       { affineSubject(nist).fuzz(f) }
func FuzzPublicAffine(f *testing.F) { publicAffineSubject(nist).fuzz(f) }
