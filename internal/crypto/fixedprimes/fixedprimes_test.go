package fixedprimes

import (
	"math/big"
	"testing"
)

func TestPrimesAreSafeAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for i := range Count {
		p := new(big.Int).SetBytes(Bytes(i))
		if p.BitLen() != 1536 || p.Bit(1534) != 1 || !p.ProbablyPrime(1) || !new(big.Int).Rsh(p, 1).ProbablyPrime(1) {
			t.Errorf("%d is not a safe prime of the right size", i)
		}
		seen[p.String()] = true
	}
	if len(seen) != Count {
		t.Errorf("%d distinct primes", len(seen))
	}
}
