package weakened

import (
	"fmt"
	"math/rand/v2"

	"github.com/tutti/tutti/lab/internal/smallnum"
)

const (
	// productMask hides an honest product, which is below order².
	productMask = 1 << 22
	leastFactor = 1 << 10
)

// BitForge accepts any modulus. Mallory's has small factors, and each of them
// lets a huge number through the range proof.
func BitForge(random *rand.Rand, setting Setting) []Step {
	small := []int64{3, 5, 17}
	key, notes := newKey(append(small, 4000037)...), newNotebook()
	const announces = "A modulus `N = 3·5·17·4000037`"
	if setting.Checked {
		if err := checkFactors(key.publicKey); err != nil {
			return notes.refused(announces, err)
		}
	}
	notes.write(announces, "Alice accepts it", "Nothing yet")
	for _, prime := range small {
		k := key.n() / prime
		forged, tries := passOffAsZero(random, key.publicKey, k)
		sends := fmt.Sprintf("`k = N/%d`, with a range proof forged at try %d", prime, tries)
		product, err := multiplyInRange(random, setting, forged)
		if err != nil {
			return notes.refused(sends, err)
		}
		// The mask is smaller than k, so it drops out of the quotient.
		residue := key.decrypt(product) / k
		notes.keep(func(x int) bool { return int64(x)%prime == residue })
		notes.write(sends, fmt.Sprintf("`%d·k`, plus a small mask", residue), fmt.Sprintf("`x mod %d = %d`", prime, residue))
	}
	return notes.steps
}

// checkFactors stands in for a proof. Only at this size is trial division enough.
func checkFactors(key publicKey) error {
	for factor := int64(2); factor < leastFactor; factor++ {
		if key.n()%factor == 0 {
			return fmt.Errorf("the modulus has the factor %d", factor)
		}
	}
	return nil
}

// passOffAsZero waits for a challenge that takes k to a multiple of the modulus.
func passOffAsZero(random *rand.Rand, key publicKey, k int64) (forged offer, tries int) {
	for tries = 1; ; tries++ {
		if forged = newOffer(random, key, k, 0); smallnum.Mul(forged.challenge(), k, key.n()) == 0 {
			return forged, tries
		}
	}
}

// multiplyInRange is Alice, who always checks the range proof.
func multiplyInRange(random *rand.Rand, alice Setting, o offer) (int64, error) {
	if err := o.verify(); err != nil {
		return 0, err
	}
	return o.key.affine(random, o.ciphertext, int64(alice.Secret), random.Int64N(productMask)), nil
}
