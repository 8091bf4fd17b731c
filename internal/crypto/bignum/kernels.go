package bignum

import "math/bits"

//go:generate go run -C internal/asmgen . -out ../../kernels_amd64.s

// The kernels take numbers of one length, a multiple of blockLimbs, and products
// of twice that. R is 2^64 to the power of that length. These are the portable
// twins, which give the same limbs as the assembly.
const blockLimbs = 8

func multiplyGeneric(product, x, y []uint64) {
	clear(product[:len(x)])
	for i, limb := range y {
		product[i+len(x)] = addProductGeneric(product[i:i+len(x)], x, limb)
	}
}

func squareGeneric(product, x []uint64) {
	n := len(x)
	clear(product[:n])
	for i, limb := range x {
		product[i+n] = addProductGeneric(product[2*i+1:i+n], x[i+1:], limb)
	}
	var shiftedOut, carry uint64
	for i, limb := range x {
		even, odd := product[2*i], product[2*i+1]
		high, low := mulAdd(limb, limb, even<<1|shiftedOut, carry)
		product[2*i] = low
		product[2*i+1], carry = bits.Add64(odd<<1|even>>63, high, 0)
		shiftedOut = odd >> 63
	}
}

// reduceGeneric sets z to product/R modulo m, and destroys product. z is below R
// and at most product/R + m, but need not be below m. inverse is -1/m mod 2^64.
func reduceGeneric(z, product, m []uint64, inverse uint64) {
	n := len(m)
	var overflow uint64
	for i := range m {
		carry := addProductGeneric(product[i:i+n], m, product[i]*inverse)
		product[i+n], overflow = bits.Add64(product[i+n], carry, overflow)
	}
	copy(z, product[n:])
	subtractIf(Choice(overflow), z, m)
}

// lookUpGeneric copies one entry of table to z, reading them all. It goes block by
// block, so that the result stays in registers.
func lookUpGeneric(z, table []uint64, index uint64) {
	for at := 0; at < len(z); at += blockLimbs {
		var z0, z1, z2, z3, z4, z5, z6, z7 uint64
		for i, j := uint64(0), at; j < len(table); i, j = i+1, j+len(z) {
			mask, from := isZero(i^index).mask(), (*[blockLimbs]uint64)(table[j:])
			z0, z1, z2, z3 = z0|from[0]&mask, z1|from[1]&mask, z2|from[2]&mask, z3|from[3]&mask
			z4, z5, z6, z7 = z4|from[4]&mask, z5|from[5]&mask, z6|from[6]&mask, z7|from[7]&mask
		}
		*(*[blockLimbs]uint64)(z[at:]) = [blockLimbs]uint64{z0, z1, z2, z3, z4, z5, z6, z7}
	}
}

// weightedSumGeneric returns the inner product modulo 2^128.
func weightedSumGeneric(x, weights []uint64) (high, low uint64) {
	for i, weight := range weights {
		var carry uint64
		carry, low = mulAdd(x[i], weight, low, 0)
		high += carry
	}
	return high, low
}
