//go:build !(wasm || 386 || arm || mips || mipsle)

package bignum

import "math/bits"

// mulAdd returns x·y + a + b, which always fits.
func mulAdd(x, y, a, b uint64) (high, low uint64) {
	high, low = bits.Mul64(x, y)
	low, carry := bits.Add64(low, a, 0)
	high, _ = bits.Add64(high, 0, carry)
	low, carry = bits.Add64(low, b, 0)
	high, _ = bits.Add64(high, 0, carry)
	return high, low
}

// addProductGeneric adds x·y to z. It multiplies four limbs first, so that each
// chain of carries stays in the flags.
func addProductGeneric(z, x []uint64, y uint64) (carry uint64) {
	for ; len(z) >= 4 && len(x) >= 4; z, x = z[4:], x[4:] {
		h0, l0 := bits.Mul64(x[0], y)
		h1, l1 := bits.Mul64(x[1], y)
		h2, l2 := bits.Mul64(x[2], y)
		h3, l3 := bits.Mul64(x[3], y)
		l0, c := bits.Add64(l0, carry, 0)
		l1, c = bits.Add64(l1, h0, c)
		l2, c = bits.Add64(l2, h1, c)
		l3, c = bits.Add64(l3, h2, c)
		h3, _ = bits.Add64(h3, 0, c)
		z[0], c = bits.Add64(z[0], l0, 0)
		z[1], c = bits.Add64(z[1], l1, c)
		z[2], c = bits.Add64(z[2], l2, c)
		z[3], c = bits.Add64(z[3], l3, c)
		carry, _ = bits.Add64(h3, 0, c)
	}
	for i := range z {
		carry, z[i] = mulAdd(x[i], y, z[i], carry)
	}
	return carry
}
