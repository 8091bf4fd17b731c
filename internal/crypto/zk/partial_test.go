package zk

import (
	"fmt"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// partialOf is a statement as Bob sees it, who owns the key. sum is the scalar in its ciphertext.
func partialOf[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S]) (s Partial[P, S], w PartialWitness, sum S) {
	random := stream("partial")
	k, x1, x2 := RandomScalar(g, random), RandomScalar(g, random), RandomScalar(g, random)
	s = Partial[P, S]{
		Group: g, Verifier: bob.pedersen, Key: bob.key, Share: bob.key.Encrypt(paillier.FromScalar(x1), bob.key.N.Random(random)),
		Nonce: g.BaseMul(k), Public: g.BaseMul(x2), M: RandomScalar(g, random), R: RandomScalar(g, random),
	}
	w = PartialWitness{
		W:     [3]bignum.Nat{paillier.FromScalar(k.Invert()), paillier.FromScalar(k.Invert().Mul(x2)), paillier.RandomBits(random, MaskBits)},
		Nonce: bob.key.N.Random(random),
	}
	s.C = s.Ciphertext(w)
	return s, w, s.M.Add(s.R.Mul(x1.Add(x2))).Mul(k.Invert())
}

func partialSubject[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S]) subject[PartialProof] {
	s, w, _ := partialOf(g)
	fields := map[string]field{
		"First.Points.0": point("a masked point"), "First.Points.1": point("a masked point"), "First.C": ciphertext("C", bob.key),
		"Z.0": integer("the inverse nonce", 768).in("the inverse nonce"), "Z.1": integer("the weighted share", 768).in("the weighted share"),
		"Z.2": integer("the mask", 1792).in("the commitment to the mask"), "Nonce": residue("the nonce", bob.key.N).in("the ciphertext"),
	}
	for i, name := range partialNames {
		withCommitted(fields, name, fmt.Sprint("First.Commitments.", i), fmt.Sprint("First.Masks.", i), fmt.Sprint("Blinds.", i))
	}
	prover := s
	prover.Verifier, prover.Key = bob.publicPedersen, bob.publicKey
	return subject[PartialProof]{
		proof: prover.Prove(here, w, stream("masks")), size: PartialProofSize, verify: s.Verify, fields: fields,
		challenge: func(c Context, p PartialProof) []byte { return s.challenge(c, p.First).Bytes() },
	}
}

func testPartialIsComplete[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S]) {
	honest := partialSubject(g)
	wantAccepted(t, string(g.Name()), honest.verify(here, honest.proof))
	if s, _, sum := partialOf(g); !paillier.DecryptScalar(g, s.Key, s.C).Equal(sum) {
		t.Errorf("on %s the ciphertext does not hold (m + r·x)/k", g.Name())
	}
}

func TestPartial(t *testing.T) {
	testPartialIsComplete(t, secp)
	testPartialIsComplete(t, nist)
	honest, random := partialSubject(secp), stream("lies")
	honest.test(t)
	s, w, _ := partialOf(secp)
	g, two := secp.Generator(), secp.NewScalar(2)
	other := secpPartial{secpRenamed, alice.pedersen, alice.key, one, one, g, g, two, two}
	testStatement(t, s, other, func(s secpPartial) []byte { return s.challenge(here, partialFirst{}).Bytes() })
	testCiphertexts(t, bob.key, func() error { return s.Verify(here, honest.proof) }, &s.Share, &s.C)

	verdict := func(i int, value bignum.Nat) error {
		s, w := s, w
		w.W[i] = value
		s.C = s.Ciphertext(w)
		return s.Verify(here, s.Prove(here, w, random))
	}
	for i, name := range partialNames {
		wantRefusal(t, "a witness out of range", verdict(i, beyond(secp, w.W[i], partialBits[i]-256)), name, ErrRange)
	}
	wantRefusal(t, "another nonce", verdict(0, one), "the inverse nonce", ErrEquation)
	wantRefusal(t, "another share", verdict(1, one), "the weighted share", ErrEquation)
	lie, elsewhere := s, s
	lie.C, elsewhere.Verifier = s.Key.Shift(s.C, one), otherBases()
	wantRefusal(t, "another plaintext", lie.Verify(here, lie.Prove(here, w, random)), "the ciphertext", ErrEquation)
	wantRefusal(t, "a proof for another verifier", s.Verify(here, elsewhere.Prove(here, w, random)), "", ErrEquation)
}

func FuzzPartial(f *testing.F) { partialSubject(nist).fuzz(f) }
