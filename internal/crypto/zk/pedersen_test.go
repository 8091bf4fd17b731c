package zk

import (
	"bytes"
	"math/big"
	"sync"
	"testing"

	"github.com/tutti/tutti/internal/crypto/bignum"
	"github.com/tutti/tutti/internal/crypto/paillier"
)

var pedersenSubject = sync.OnceValue(func() subject[PedersenProof] {
	return subject[PedersenProof]{
		proof: must(ProvePedersen(here, alice.pedersen, stream("pedersen"))), size: PedersenProofSize,
		verify:    func(c Context, p PedersenProof) error { return p.Verify(c, alice.publicPedersen) },
		challenge: func(c Context, p PedersenProof) []byte { return joined(p.challenge(c, alice.publicPedersen)) },
		fields:    map[string]field{"A": residue("A", alice.pedersen.N), "Z": integer("z", 3072).in("the power of t")},
	}
})

func withBases(s, t bignum.Nat) *paillier.Pedersen {
	n := alice.pedersen.N
	return must(paillier.ParsePedersen(n, n.Encode(s), n.Encode(t), alice.pedersen.Lambda))
}

func TestPedersen(t *testing.T) {
	s, own := pedersenSubject(), alice.pedersen
	wantAccepted(t, "an honest proof", s.verify(here, s.proof))
	s.test(t)
	s.testShape(t, s.proof, Rounds)
	four := bignum.FromUint64(4)
	base := s.proof.challenge(here, withBases(four, four))
	for part, other := range map[string]*paillier.Pedersen{
		"s": withBases(own.S, four), "t": withBases(four, own.T),
		"N": must(paillier.ParsePedersen(bob.pedersen.N, four.Bytes(384), four.Bytes(384), one)),
	} {
		if bytes.Equal(joined(base), joined(s.proof.challenge(here, other))) {
			t.Errorf("the challenge leaves out %s", part)
		}
	}
}

func TestPedersenRefusesSOutsideTheGroupOfT(t *testing.T) {
	own := alice.pedersen
	outside := withBases(own.N.Sub(bignum.Nat{}, own.S), own.T) // t is a square, and -s is not
	wantRefusal(t, "-s", must(ProvePedersen(here, outside, stream("outside"))).Verify(here, outside), "the power of t", ErrEquation)
}

// forgePedersen answers correctly, for any number of rounds and any challenges.
func forgePedersen(rounds int, challenges func(PedersenProof) [Rounds]bignum.Nat) (proof PedersenProof) {
	own := alice.pedersen
	for range rounds {
		proof.A = append(proof.A, own.N.Encode(own.T))
	}
	for round, es := 0, challenges(proof); round < rounds; round++ {
		z := new(big.Int).Mul(toBig(es[round%Rounds]), toBig(own.Lambda))
		proof.Z = append(proof.Z, own.N.Encode(nat(z.Add(z, big.NewInt(1)).Mod(z, toBig(own.N.Totient())))))
	}
	return proof
}

func TestPedersenFixesItsRoundsAndChallenges(t *testing.T) {
	own := alice.pedersen
	bits := func(p PedersenProof) [Rounds]bignum.Nat { return p.challenge(here, own) }
	wide := func(p PedersenProof) (es [Rounds]bignum.Nat) {
		hash := here.challenge("pedersen", own.Bytes(), p.A)
		for round := range es {
			es[round] = paillier.RandomBits(hash, 256)
		}
		return es
	}
	valid := forgePedersen(Rounds, bits)
	wantAccepted(t, "128 rounds", valid.Verify(here, own))
	testCounts(t, func(rounds int) error { return forgePedersen(rounds, bits).Verify(here, own) })
	testCounts(t, func(rounds int) error {
		return PedersenProof{A: resized(valid.A, rounds), Z: valid.Z}.Verify(here, own)
	})
	testCounts(t, func(rounds int) error {
		return PedersenProof{A: valid.A, Z: resized(valid.Z, rounds)}.Verify(here, own)
	})
	wantRefusal(t, "one wide challenge", forgePedersen(1, wide).Verify(here, own), "", ErrRounds)
	wantRefusal(t, "128 wide challenges", forgePedersen(Rounds, wide).Verify(here, own), "the power of t", ErrEquation)
}

func FuzzPedersen(f *testing.F) { pedersenSubject().fuzz(f) }
