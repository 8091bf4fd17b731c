package zk

import (
	"errors"

	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

// Why a [BlumProof] is refused, beside the general reasons.
var (
	ErrPrime  = errors.New("the modulus is prime")
	ErrJacobi = errors.New("w does not have the Jacobi symbol -1")
)

// A BlumProof (Π-mod) shows that N is coprime to its totient, and the product of
// two primes that are 3 modulo 4. It says nothing of their size.
type BlumProof struct {
	_      struct{} `cbor:",toarray"`
	W      []byte
	Rounds []BlumRound
}

// A BlumRound has Z^N = y and X^4 = (-1)^A · W^B · y, for the challenge y.
type BlumRound struct {
	_    struct{} `cbor:",toarray"`
	X    []byte
	A, B bool
	Z    []byte
}

// BlumProofSize bounds the encoding.
const BlumProofSize = (2*Rounds + 1) * (paillier.ModulusSize + fieldFraming)

// fieldFraming bounds the CBOR around one field, and a share of that around its structure.
const fieldFraming = 8

func blumChallenges(c Context, n *paillier.Modulus, w []byte) (ys [Rounds]bignum.Nat) {
	stream := c.challenge("blum", n.Bytes(), w)
	for round := range ys {
		ys[round] = n.Random(stream)
	}
	return ys
}

func fourthPower(n *paillier.Modulus, x bignum.Nat) bignum.Nat {
	x = n.Mul(x, x)
	return n.Mul(x, x)
}

// ProveBlum needs the primes of n.
func ProveBlum(c Context, n *paillier.Modulus, random *hedge.Stream) (BlumProof, error) {
	w := n.Random(random)
	for n.VarTimeJacobi(w) != -1 {
		w = n.Random(random)
	}
	proof := BlumProof{W: n.Encode(w), Rounds: make([]BlumRound, Rounds)}
	ys := blumChallenges(c, n, proof.W)
	return proof, c.each("proving the Paillier modulus", func(i int) error {
		y, round := ys[i], &proof.Rounds[i]
		round.Z = n.Encode(n.NthRoot(y))
		if round.B = n.VarTimeJacobi(y) == -1; round.B {
			y = n.Mul(y, w)
		}
		x := n.FourthRoot(y)
		round.X, round.A = n.Encode(x), !fourthPower(n, x).Equal(y).Bool()
		return nil
	})
}

// Verify takes a modulus that is odd and of the right size.
func (p BlumProof) Verify(c Context, n *paillier.Modulus) error {
	if len(p.Rounds) != Rounds {
		return ErrRounds
	}
	if !n.VarTimeIsComposite() {
		return ErrPrime
	}
	// With a w that is no unit, fourth roots of zero would answer every challenge.
	var first checker
	w := first.unit("w", n.Ring, p.W)
	if first.err != nil {
		return first.err
	}
	if n.VarTimeJacobi(w) != -1 {
		return ErrJacobi
	}
	ys := blumChallenges(c, n, p.W)
	return c.each("checking a Paillier modulus", func(i int) error {
		var check checker
		y, round := ys[i], p.Rounds[i]
		x, z := check.unit("x", n.Ring, round.X), check.unit("z", n.Ring, round.Z)
		target := y
		if round.B {
			target = n.Mul(target, w)
		}
		if round.A {
			target = n.Sub(bignum.Nat{}, target)
		}
		check.equation("the fourth root", func() bool { return fourthPower(n, x).Equal(target).Bool() })
		check.equation("the N-th root", func() bool { return n.VarTimeExp(z, n.Nat()).Equal(y).Bool() })
		return check.err
	})
}
