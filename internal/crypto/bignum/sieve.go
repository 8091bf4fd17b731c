package bignum

import "math/bits"

const (
	// At sieveBound, one more prime costs about as much as the Fermat tests that it saves.
	sieveBound = 1 << 17
	// maxSieveLimbs and groupBits keep a weighted sum of limbs within 128 bits.
	maxSieveLimbs = 31
	groupBits     = 59
)

// A sieve finds small factors of p and (p-1)/2 by trial division. Sieving an
// interval would be faster, but which places it strikes out tells p modulo every
// small prime. Here all candidates that pass take the same path.
type sieve []primeGroup

// A primeGroup shares one long division among primes whose product fits a limb.
type primeGroup struct {
	product, inverse uint64
	// weights[i] is 2^(64·(i+1)) modulo the product.
	weights []uint64
	primes  []smallPrime
}

// A smallPrime divides n exactly when n·inverse mod 2^64 is at most limit.
type smallPrime struct{ inverse, limit uint64 }

func newSieve(limbs int) (s sieve) {
	for primes := oddPrimesBelow(sieveBound); len(primes) > 0; {
		g := primeGroup{product: 1}
		for ; len(primes) > 0 && g.product < 1<<groupBits/primes[0]; primes = primes[1:] {
			g.product *= primes[0]
			g.primes = append(g.primes, smallPrime{invertLimb(primes[0]), (1<<64 - 1) / primes[0]})
		}
		g.inverse, g.weights = invertLimb(g.product), make([]uint64, limbs)
		weight := uint64(1)
		for i := range g.weights {
			weight = bits.Rem64(weight, 0, g.product)
			g.weights[i] = weight
		}
		s = append(s, g)
	}
	return s
}

func oddPrimesBelow(bound int) (primes []uint64) {
	composite := make([]bool, bound)
	for n := 3; n < bound; n += 2 {
		if !composite[n] {
			primes = append(primes, uint64(n))
			for multiple := 3 * n; multiple < bound; multiple += 2 * n {
				composite[multiple] = true
			}
		}
	}
	return primes
}

// passes reports whether p is neither 0 nor 1 modulo any of the primes.
func (s sieve) passes(p []uint64) bool {
	for i := range s {
		g := &s[i]
		high, low := weightedSum(p, g.weights)
		// A Montgomery reduction leaves a positive number congruent to p.
		excess, _ := bits.Mul64(low*g.inverse, g.product)
		residue := high + g.product - excess
		var struck Choice
		for _, prime := range g.primes {
			quotient := residue * prime.inverse
			struck |= (isBelow(prime.limit, quotient) & isBelow(prime.limit, quotient-prime.inverse)).Not()
		}
		if struck.Bool() {
			return false
		}
	}
	return true
}
