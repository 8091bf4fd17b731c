package zk

import (
	"math/big"
	"testing"

	"github.com/tutti/tutti/internal/crypto/paillier"
)

func factorSubject() subject[FactorProof] {
	fields := map[string]field{
		"Z1": integer("p", 2304).in("the commitment to p"), "Z2": integer("q", 2304).in("the commitment to q"),
		"First.T": residue("T", bob.pedersen.N), "V": integer("v", 6912).in("the product"),
	}
	withCommitted(fields, "p", "First.P", "First.A", "W1")
	return subject[FactorProof]{
		proof: ProveFactor(here, bob.publicPedersen, alice.key.N, stream("factor")), size: FactorProofSize,
		verify:    func(c Context, p FactorProof) error { return p.Verify(c, bob.pedersen, alice.publicKey.N) },
		challenge: func(c Context, p FactorProof) []byte { return p.challenge(c, bob.pedersen, alice.key.N).Bytes(32) },
		fields:    withCommitted(fields, "q", "First.Q", "First.B", "W2"),
	}
}

func TestFactor(t *testing.T) {
	s := factorSubject()
	wantAccepted(t, "an honest proof", s.verify(here, s.proof))
	wantAccepted(t, "without the verifier's primes", s.proof.Verify(here, bob.publicPedersen, alice.publicKey.N))
	s.test(t)
	type statement struct {
		Verifier *paillier.Pedersen
		N        *paillier.Modulus
	}
	testStatement(t, statement{bob.pedersen, alice.key.N}, statement{alice.pedersen, bob.key.N}, func(v statement) []byte {
		return s.proof.challenge(here, v.Verifier, v.N).Bytes(32)
	})
	if bits := s.proof.challenge(here, bob.pedersen, alice.key.N).VarTimeBitLen(); bits < 240 {
		t.Errorf("the challenge has %d bits", bits)
	}
	other := ProveFactor(here, otherBases(), alice.key.N, stream("other"))
	wantRefusal(t, "a proof for another verifier", s.verify(here, other), "the commitment to p", ErrEquation)
}

// otherBases are a second verifier's. They are on Bob's modulus, so that all stays in range.
func otherBases() *paillier.Pedersen {
	return paillier.GeneratePedersen(bob.pedersen.N, stream("other"))
}

// lopsided returns the primes of full-size Blum moduli with a 17-bit and a 128-bit factor.
func lopsided() [][2]*big.Int {
	return [][2]*big.Int{{primeAt(17, 19), primeAt(3055, 16387)}, {primeAt(128, 475), primeAt(2944, 5771)}}
}

func TestFactorRefusesSmallFactors(t *testing.T) {
	for _, primes := range lopsided() {
		for large, name := range []string{"q", "p"} {
			n := must(paillier.NewModulus(nat(primes[large]), nat(primes[1-large])))
			proof := ProveFactor(here, bob.pedersen, n, stream("small"))
			wantRefusal(t, "a small factor", proof.Verify(here, bob.pedersen, must(paillier.ParseModulus(n.Bytes()))), name, ErrRange)
		}
	}
}

func FuzzFactor(f *testing.F) { factorSubject().fuzz(f) }
