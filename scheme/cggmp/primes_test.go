package cggmp

import (
	"math/big"
	"testing"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/crypto/fixedprimes"
	"github.com/tutti/tutti/scheme/internal/moduli"
	"github.com/tutti/tutti/scheme/internal/moduli/modulitest"
	"github.com/tutti/tutti/scheme/safeprime"
)

// No proof of the setup would notice such a prime, so its type must keep it out.
func TestABlumPrimeThatIsNotSafeReachesNoSetup(t *testing.T) {
	p := new(big.Int).SetBytes(fixedprimes.Bytes(0))
	if p.Add(p, big.NewInt(128)); !p.ProbablyPrime(0) || p.Bit(1) != 1 {
		t.Fatal("that is no Blum prime")
	}
	unsafe, err := safeprime.Parse(p.Bytes())
	wantFailure(t, err, safeprime.ErrNotSafe, ceremony.Aborted)
	for _, prime := range []*safeprime.Prime{unsafe, {}} {
		setup := NewSetup(group()[0].own, append(modulitest.Primes(0, PrimesPerHolder-1), prime))
		wantFailure(t, setup.Err(), moduli.ErrPrimes, ceremony.Aborted)
	}
}
