// Package modinv inverts modulo an odd 256-bit prime by the division steps of
// Bernstein and Yang ("safegcd").
//
// The pair (f, g) starts as (modulus, x) and each step shrinks it, until g is
// zero and f is ±1. A second pair (d, e) follows the same steps modulo the
// modulus, keeping d*x = f and e*x = g. Thirty steps depend on the low thirty
// bits alone, so they run on single words and reach the full numbers as one
// matrix. Limbs of thirty bits keep every product within a signed word, which
// suits targets without a wide multiply too.
package modinv

import "github.com/tutti/tutti/curve/internal/u256"

const (
	limbBits  = 30
	limbMask  = 1<<limbBits - 1
	limbCount = 9

	// With delta starting at one half, 590 steps suffice for 256-bit inputs.
	constantTimeRounds = (590 + limbBits - 1) / limbBits
)

// signed is an integer whose top limb carries the sign; the others are in
// [0, 2^30).
type signed [limbCount]int64

// A Modulus is an odd prime prepared for inversion.
type Modulus struct {
	limbs signed
	// inverse is 1/modulus modulo 2^30.
	inverse int64
}

// NewModulus prepares an odd prime.
func NewModulus(prime u256.Int) Modulus {
	// An odd number is its own inverse modulo 8; Newton doubles the precision.
	inverse := prime[0]
	for range 4 {
		inverse *= 2 - inverse*prime[0]
	}
	return Modulus{split(&prime), int64(inverse & limbMask)}
}

// Invert returns 1/x, or zero for zero, in constant time. x must be reduced.
func (m *Modulus) Invert(x *u256.Int) u256.Int {
	f, g := m.limbs, split(x)
	d, e := signed{}, signed{1}
	zeta := int64(-1)
	for range constantTimeRounds {
		var t matrix
		zeta, t = divisionSteps(zeta, f[0], g[0])
		t.applyModular(&d, &e, m)
		t.applyExact(f[:], g[:])
	}
	return m.finish(&d, f[limbCount-1]>>63)
}

// VarTimeInvert is [Modulus.Invert] for a public x.
func (m *Modulus) VarTimeInvert(x *u256.Int) u256.Int {
	fLimbs, gLimbs := m.limbs, split(x)
	f, g := fLimbs[:], gLimbs[:]
	d, e := signed{}, signed{1}
	eta := int64(-1)
	for !varTimeIsZero(g) {
		var t matrix
		eta, t = varTimeDivisionSteps(eta, f[0], g[0])
		t.applyModular(&d, &e, m)
		t.applyExact(f, g)

		// Drop the top limbs once they contain nothing but a sign.
		if top := len(f) - 1; top > 0 && f[top] == f[top]>>63 && g[top] == g[top]>>63 {
			f[top-1] += f[top] << limbBits
			g[top-1] += g[top] << limbBits
			f, g = f[:top], g[:top]
		}
	}
	return m.finish(&d, f[len(f)-1]>>63)
}

func varTimeIsZero(limbs []int64) bool {
	for _, limb := range limbs {
		if limb != 0 {
			return false
		}
	}
	return true
}

// finish brings d from (-2m, m) into [0, m), negated if the mask is set.
func (m *Modulus) finish(d *signed, negate int64) u256.Int {
	m.liftNegative(d, negate)
	m.liftNegative(d, 0)
	var x u256.Int
	for i, limb := range d {
		word, shift := i*limbBits/64, i*limbBits%64
		x[word] |= uint64(limb) << shift
		if word < 3 {
			x[word+1] |= uint64(limb) >> (64 - shift)
		}
	}
	return x
}

// liftNegative adds the modulus to a negative d, then negates under the mask.
func (m *Modulus) liftNegative(d *signed, negate int64) {
	negative := d[limbCount-1] >> 63
	var carry int64
	for i := range d {
		carry += (d[i] + m.limbs[i]&negative) ^ negate - negate
		d[i] = carry & limbMask
		carry >>= limbBits
	}
	d[limbCount-1] += carry << limbBits
}

func split(x *u256.Int) (limbs signed) {
	for i := range limbs {
		limbs[i] = int64(x.Bits(uint(i)*limbBits, limbBits))
	}
	return limbs
}
