package bignum

import (
	"math/big"
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
)

func isSafe(p *big.Int) bool { return p.ProbablyPrime(4) && new(big.Int).Rsh(p, 1).ProbablyPrime(4) }

func TestPrimalityOfSmallNumbers(t *testing.T) {
	for i := range int64(3000) {
		n := big.NewInt(i)
		if IsSafePrime(fromBig(n)) != isSafe(n) {
			t.Errorf("IsSafePrime is wrong for %d", i)
		}
		if i > 1 && i%2 == 1 && mustModulus(t, n).VarTimeIsComposite() == n.ProbablyPrime(0) {
			t.Errorf("VarTimeIsComposite is wrong for %d", i)
		}
	}
}

func TestPrimesWithManyTwosBelowThem(t *testing.T) {
	for _, twos := range []int{1, 2, 62, 63, 64, 65, 130} {
		for odd := int64(1); odd < int64(sweep.Size(100, 300)); odd += 2 {
			n := new(big.Int).Lsh(big.NewInt(odd), uint(twos))
			m, prime := mustModulus(t, n.SetBit(n, 0, 1)), n.ProbablyPrime(4)
			if m.isProbablyPrime() != prime || m.VarTimeIsComposite() == prime {
				t.Errorf("wrong for %d·2^%d + 1", odd, twos)
			}
		}
	}
}

// With r and 2r-1 prime and r = 3 mod 4, a quarter of all bases lie about their
// product, which is the worst case.
func TestCompositesWithTheMostLiarsAreRefused(t *testing.T) {
	found := 0
	for r := int64(1<<20 + 3); found < 30; r += 4 {
		product := big.NewInt(r * (2*r - 1))
		if !big.NewInt(r).ProbablyPrime(0) || !big.NewInt(2*r-1).ProbablyPrime(0) {
			continue
		}
		found++
		if mustModulus(t, product).isProbablyPrime() {
			t.Errorf("%d passed", product)
		}
	}
}

func TestSieveAgreesWithGCD(t *testing.T) {
	s, search, primorial := newSource(), NewSafePrimeSearch(1536), big.NewInt(1)
	primes := oddPrimesBelow(sieveBound)
	if len(primes) != 12250 {
		t.Fatalf("%d odd primes below 2^17", len(primes))
	}
	for _, prime := range primes {
		primorial.Mul(primorial, new(big.Int).SetUint64(prime))
	}
	clean := func(p *big.Int) bool {
		both := new(big.Int).Mul(p, new(big.Int).Sub(p, big.NewInt(1)))
		return both.GCD(nil, nil, both, primorial).BitLen() == 1
	}
	for range 30 {
		if p := toBig(search.candidate()); !clean(p) || p.BitLen() != 1536 || p.Bit(1534)&p.Bit(1)&p.Bit(0) != 1 {
			t.Fatalf("bad candidate %x", p)
		}
	}
	for i, g := range search.sieve {
		for _, prime := range primes[:len(g.primes)] {
			p := toBig(s.nat(24))
			p.SetBit(p, 1535, 1).Sub(p, new(big.Int).Mod(p, new(big.Int).SetUint64(prime))).Sub(p, big.NewInt(int64(prime)-s.Int64N(3)))
			residue := new(big.Int).Mod(p, new(big.Int).SetUint64(g.product)).Uint64()
			want := true
			for _, other := range primes[:len(g.primes)] {
				want = want && residue%other > 1
			}
			if search.sieve[i:i+1].passes(fromBig(p).limbs) != want {
				t.Fatalf("the group of %d is wrong about %x", prime, p)
			}
		}
		primes = primes[len(g.primes):]
	}
	if len(primes) != 0 {
		t.Errorf("%d primes are in no group", len(primes))
	}
}

func TestFermatAgreesWithBig(t *testing.T) {
	s, two := newSource(), big.NewInt(2)
	for primes := 0; primes < sweep.Size(3, 10); {
		p := s.nat(8)
		p.limbs[0] |= 1
		p.limbs[7] |= 1 << 63
		want := new(big.Int).Exp(two, toBig(p), toBig(p)).Cmp(two) == 0
		if passesFermat(p) != want {
			t.Fatalf("wrong for %x", toBig(p))
		}
		if want {
			primes++
		}
	}
}

func TestFermatInLanesAgreesWithOneByOne(t *testing.T) {
	s, count := newSource(), CandidatesPerTry()
	if count == 1 {
		t.Skip("this processor or build has no AVX-512 IFMA")
	}
	for _, limbs := range []int{8, 24} {
		for turn := range fixedprimes.Count {
			candidates := make([]Nat, count)
			for i := range candidates {
				candidates[i] = s.nat(limbs)
				candidates[i].limbs[0] |= 1
				candidates[i].limbs[limbs-1] |= 1 << 63
			}
			if limbs == 24 {
				candidates[turn%count] = FromBytes(fixedprimes.Bytes(turn))
			}
			for i, passed := range passFermat(candidates) {
				if passed != passesFermat(candidates[i]) || limbs == 24 && i == turn%count && !passed {
					t.Fatalf("wrong for %x", toBig(candidates[i]))
				}
			}
		}
	}
}

func TestSearchFindsASafePrime(t *testing.T) {
	search := NewSafePrimeSearch(512)
	for range 20000 { // one candidate in 290 succeeds
		if p, found := search.Try(); found {
			if n := toBig(p); n.BitLen() != 512 || !isSafe(n) {
				t.Errorf("found %x", n)
			}
			return
		}
	}
	t.Error("found none")
}

func BenchmarkSearch(b *testing.B) {
	search := NewSafePrimeSearch(1536)
	p := search.candidate()
	for name, operation := range map[string]func(){
		"tables": func() { NewSafePrimeSearch(1536) },
		"sieve":  func() { search.candidate() },
		"fermat": func() { passesFermat(p) },
		"lanes":  func() { passFermat(slices.Repeat([]Nat{p}, CandidatesPerTry())) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				operation()
			}
		})
	}
}
