package bignum

import "math/bits"

// These work in place on the low len(z) limbs of x, and return what overflows.

func addIfGeneric(c Choice, z, x []uint64) (carry uint64) {
	x = x[:len(z)]
	for i := range z {
		z[i], carry = bits.Add64(z[i], x[i]&c.mask(), carry)
	}
	return carry
}

func subtractIf(c Choice, z, x []uint64) (borrow uint64) {
	x = x[:len(z)]
	for i := range z {
		z[i], borrow = bits.Sub64(z[i], x[i]&c.mask(), borrow)
	}
	return borrow
}
