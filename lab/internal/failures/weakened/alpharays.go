package weakened

import (
	"fmt"
	"math/rand/v2"

	"github.com/tutti/tutti/lab/internal/toycurve"
)

// AlphaRays multiplies without a range proof. Mallory's factor is so large that
// the product wraps around her modulus, and she counts how often.
func AlphaRays(random *rand.Rand, setting Setting) []Step {
	key, public, notes := soundKey(), timesG(int64(setting.Secret)), newNotebook()
	n := key.n()
	for _, width := range []int64{48, 16, 4, 1} {
		k := (n - 1) / width
		sends := fmt.Sprintf("`k = N/%d`, encrypted", width)
		if width == 1 {
			sends = "`k = N − 1`, encrypted"
		}
		product, maskPoint, err := multiplyAndShowMask(random, setting, newOffer(random, key.publicKey, k, k))
		if err != nil {
			return notes.refused(sends, err)
		}
		plain := key.decrypt(product)
		wraps := countWraps(plain, n, toycurve.Add(times(k, public), maskPoint))
		notes.keep(func(x int) bool {
			mask := plain + wraps*n - k*int64(x)
			return 0 <= mask && mask < n
		})
		learns := fmt.Sprintf("`%d ≤ x ≤ %d`", notes.left[0], notes.left[len(notes.left)-1])
		if notes.solved() {
			learns = fmt.Sprintf("`x = %d`", notes.left[0])
		}
		if notes.write(sends, fmt.Sprintf("Laps around `N`: %d", wraps), learns); notes.solved() {
			break
		}
	}
	return notes.steps
}

// multiplyAndShowMask is Alice. The mask's point lets her peer check the product.
func multiplyAndShowMask(random *rand.Rand, alice Setting, o offer) (product int64, maskPoint *toycurve.Point, err error) {
	if alice.Checked {
		if err := o.verify(); err != nil {
			return 0, nil, err
		}
	}
	mask := random.Int64N(o.key.n())
	return o.key.affine(random, o.ciphertext, int64(alice.Secret), mask), timesG(mask), nil
}

// countWraps finds the multiple of n that the plaintext lacks, since the curve does not wrap at n.
func countWraps(plain, n int64, expected *toycurve.Point) (wraps int64) {
	for !toycurve.Equal(timesG(plain+wraps*n), expected) {
		wraps++
	}
	return wraps
}
