package zk

import (
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/base/hedge"
)

// A Logarithm (Π-elog) states that Y is H times the value of an ElGamal commitment.
type Logarithm[P curve.Point[P, S], S curve.Scalar[S]] struct {
	Group   curve.Group[P, S]
	ElGamal ElGamal[P]
	Y, H    P
}

// A LogarithmProof proves a [Logarithm].
type LogarithmProof struct {
	_     struct{} `cbor:",toarray"`
	First logarithmFirst
	Z, U  []byte
}

type logarithmFirst struct {
	_       struct{} `cbor:",toarray"`
	A, N, B []byte
}

// LogarithmProofSize bounds the encoding.
const LogarithmProofSize = 5 * pointSize

func (s Logarithm[P, S]) challenge(c Context, first logarithmFirst) S {
	points := s.Group.EncodePoints([]P{s.ElGamal.Key, s.ElGamal.B, s.ElGamal.X, s.Y, s.H})
	return RandomScalar(s.Group, c.challenge("logarithm", s.Group.Name(), points, first))
}

// Prove takes the commitment's value and its b.
func (s Logarithm[P, S]) Prove(c Context, y, b S, random *hedge.Stream) LogarithmProof {
	g := s.Group
	alpha, m := RandomScalar(g, random), RandomScalar(g, random)
	points := g.EncodePoints([]P{g.BaseMul(alpha), g.BaseMul(m).Add(s.ElGamal.Key.Mul(alpha)), s.H.Mul(m)})
	first := logarithmFirst{A: points[0], N: points[1], B: points[2]}
	e := s.challenge(c, first)
	return LogarithmProof{First: first, Z: alpha.Add(e.Mul(b)).Bytes(), U: m.Add(e.Mul(y)).Bytes()}
}

// Verify is the same for every verifier.
func (s Logarithm[P, S]) Verify(c Context, proof LogarithmProof) error {
	check := pointChecker[P, S]{group: s.Group}
	a, n, b := check.point("A", proof.First.A), check.point("N", proof.First.N), check.point("B", proof.First.B)
	z, u := check.scalar("z", proof.Z), check.scalar("u", proof.U)
	e := s.challenge(c, proof.First)
	check.multiplies("the ElGamal nonce", z, s.Group.Generator(), a, e, s.ElGamal.B)
	check.sums("the ElGamal value", u, z, s.ElGamal.Key, n, e, s.ElGamal.X)
	check.multiplies("the multiple", u, s.H, b, e, s.Y)
	return check.err
}

// A Knowledge (Π-sch) states that the prover knows the logarithm of X.
type Knowledge[P curve.Point[P, S], S curve.Scalar[S]] struct {
	Group curve.Group[P, S]
	X     P
}

// A KnowledgeProof proves a [Knowledge].
type KnowledgeProof struct {
	_    struct{} `cbor:",toarray"`
	A, Z []byte
}

// KnowledgeProofSize bounds the encoding.
const KnowledgeProofSize = 2 * pointSize

func (s Knowledge[P, S]) challenge(c Context, first []byte) S {
	return RandomScalar(s.Group, c.challenge("knowledge", s.Group.Name(), s.X.Bytes(), first))
}

// Prove takes the logarithm.
func (s Knowledge[P, S]) Prove(c Context, x S, random *hedge.Stream) KnowledgeProof {
	alpha := RandomScalar(s.Group, random)
	first := s.Group.BaseMul(alpha).Bytes()
	return KnowledgeProof{A: first, Z: alpha.Add(s.challenge(c, first).Mul(x)).Bytes()}
}

// Verify is the same for every verifier.
func (s Knowledge[P, S]) Verify(c Context, proof KnowledgeProof) error {
	check := pointChecker[P, S]{group: s.Group}
	a, z := check.point("A", proof.A), check.scalar("z", proof.Z)
	check.multiplies("the logarithm", z, s.Group.Generator(), a, s.challenge(c, proof.A), s.X)
	return check.err
}
