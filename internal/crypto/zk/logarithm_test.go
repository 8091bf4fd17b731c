package zk

import (
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
)

func randomPoint[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], random *hedge.Stream) P {
	return g.BaseMul(RandomScalar(g, random))
}

func elGamalOf[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], x S, random *hedge.Stream) (ElGamal[P], S) {
	key, b := randomPoint(g, random), RandomScalar(g, random)
	return ElGamal[P]{Key: key, B: g.BaseMul(b), X: g.BaseMul(x).Add(key.Mul(b))}, b
}

func logarithmOf[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S], random *hedge.Stream) (s Logarithm[P, S], y, b S) {
	s, y = Logarithm[P, S]{Group: g, H: randomPoint(g, random)}, RandomScalar(g, random)
	s.Y = s.H.Mul(y)
	s.ElGamal, b = elGamalOf(g, y, random)
	return s, y, b
}

func logarithmSubject[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S]) subject[LogarithmProof] {
	random := stream("logarithm")
	s, y, b := logarithmOf(g, random)
	return subject[LogarithmProof]{
		proof: s.Prove(here, y, b, random), size: LogarithmProofSize, verify: s.Verify,
		challenge: func(c Context, p LogarithmProof) []byte { return s.challenge(c, p.First).Bytes() },
		fields: map[string]field{
			"First.A": point("A"), "First.N": point("N"), "First.B": point("B"),
			"Z": scalar("z", order(g)).in("the ElGamal nonce"), "U": scalar("u", order(g)).in("the ElGamal value"),
		},
	}
}

func TestLogarithm(t *testing.T) {
	t.Run("secp256k1", func(t *testing.T) { testLogarithm(t, secp) })
	t.Run("p256", func(t *testing.T) { testLogarithm(t, nist) })
}

func testLogarithm[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S]) {
	honest, random := logarithmSubject(g), stream("false")
	wantAccepted(t, "an honest proof", honest.verify(here, honest.proof))
	honest.test(t)
	s, y, b := logarithmOf(g, random)
	other, _, _ := logarithmOf(renamed[P, S]{g}, random)
	testStatement(t, s, other, func(s Logarithm[P, S]) []byte { return s.challenge(here, honest.proof.First).Bytes() })
	for equation, part := range map[string]*P{"the ElGamal nonce": &s.ElGamal.B, "the ElGamal value": &s.ElGamal.X, "the multiple": &s.Y} {
		*part = (*part).Neg()
		wantRefusal(t, "a false statement", s.Verify(here, s.Prove(here, y, b, random)), equation, ErrEquation)
		*part = (*part).Neg()
	}
}

func knowledgeSubject[P curve.Point[P, S], S curve.Scalar[S]](g curve.Group[P, S]) subject[KnowledgeProof] {
	random := stream("knowledge")
	x := RandomScalar(g, random)
	s := Knowledge[P, S]{g, g.BaseMul(x)}
	return subject[KnowledgeProof]{
		proof: s.Prove(here, x, random), size: KnowledgeProofSize, verify: s.Verify,
		challenge: func(c Context, p KnowledgeProof) []byte { return s.challenge(c, p.A).Bytes() },
		fields:    map[string]field{"A": point("A"), "Z": scalar("z", order(g)).in("the logarithm")},
	}
}

func TestKnowledge(t *testing.T) {
	t.Run("secp256k1", func(t *testing.T) { testKnowledge(t, secp) })
	t.Run("p256", func(t *testing.T) { testKnowledge(t, nist) })
}

func testKnowledge[P curve.Point[P, S], S curve.Scalar[S]](t *testing.T, g curve.Group[P, S]) {
	honest := knowledgeSubject(g)
	wantAccepted(t, "an honest proof", honest.verify(here, honest.proof))
	honest.test(t)
	s := Knowledge[P, S]{g, g.Generator()}
	testStatement(t, s, Knowledge[P, S]{renamed[P, S]{g}, s.X.Neg()}, func(s Knowledge[P, S]) []byte { return s.challenge(here, nil).Bytes() })
	wantRefusal(t, "another logarithm", s.Verify(here, s.Prove(here, g.NewScalar(2), stream("false"))), "the logarithm", ErrEquation)
}

func FuzzLogarithm(f *testing.F) { logarithmSubject(secp).fuzz(f) }
func FuzzKnowledge(f *testing.F) { knowledgeSubject(nist).fuzz(f) }
