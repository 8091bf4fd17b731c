//go:build !(limb29 || wasm || 386 || arm || mips || mipsle)

package field

import "math/bits"

// The products are written out because the compiler neither unrolls loops nor
// inlines a row, and keeps a carry in the flags only along an unbroken chain.

func mulGeneric(z, x, y *Element) {
	h0, r0 := bits.Mul64(x.l0, y.l0)
	h1, l1 := bits.Mul64(x.l0, y.l1)
	h2, l2 := bits.Mul64(x.l0, y.l2)
	h3, l3 := bits.Mul64(x.l0, y.l3)
	r1, c := bits.Add64(l1, h0, 0)
	r2, c := bits.Add64(l2, h1, c)
	r3, c := bits.Add64(l3, h2, c)
	r4, _ := bits.Add64(h3, 0, c)

	h0, l0 := bits.Mul64(x.l1, y.l0)
	h1, l1 = bits.Mul64(x.l1, y.l1)
	h2, l2 = bits.Mul64(x.l1, y.l2)
	h3, l3 = bits.Mul64(x.l1, y.l3)
	l1, c = bits.Add64(l1, h0, 0)
	l2, c = bits.Add64(l2, h1, c)
	l3, c = bits.Add64(l3, h2, c)
	h3, _ = bits.Add64(h3, 0, c)
	r1, c = bits.Add64(r1, l0, 0)
	r2, c = bits.Add64(r2, l1, c)
	r3, c = bits.Add64(r3, l2, c)
	r4, c = bits.Add64(r4, l3, c)
	r5, _ := bits.Add64(h3, 0, c)

	h0, l0 = bits.Mul64(x.l2, y.l0)
	h1, l1 = bits.Mul64(x.l2, y.l1)
	h2, l2 = bits.Mul64(x.l2, y.l2)
	h3, l3 = bits.Mul64(x.l2, y.l3)
	l1, c = bits.Add64(l1, h0, 0)
	l2, c = bits.Add64(l2, h1, c)
	l3, c = bits.Add64(l3, h2, c)
	h3, _ = bits.Add64(h3, 0, c)
	r2, c = bits.Add64(r2, l0, 0)
	r3, c = bits.Add64(r3, l1, c)
	r4, c = bits.Add64(r4, l2, c)
	r5, c = bits.Add64(r5, l3, c)
	r6, _ := bits.Add64(h3, 0, c)

	h0, l0 = bits.Mul64(x.l3, y.l0)
	h1, l1 = bits.Mul64(x.l3, y.l1)
	h2, l2 = bits.Mul64(x.l3, y.l2)
	h3, l3 = bits.Mul64(x.l3, y.l3)
	l1, c = bits.Add64(l1, h0, 0)
	l2, c = bits.Add64(l2, h1, c)
	l3, c = bits.Add64(l3, h2, c)
	h3, _ = bits.Add64(h3, 0, c)
	r3, c = bits.Add64(r3, l0, 0)
	r4, c = bits.Add64(r4, l1, c)
	r5, c = bits.Add64(r5, l2, c)
	r6, c = bits.Add64(r6, l3, c)
	r7, _ := bits.Add64(h3, 0, c)

	z.reduce(r0, r1, r2, r3, r4, r5, r6, r7)
}

func squareGeneric(z, x *Element) {
	// The products of different limbs, once each.
	h01, r1 := bits.Mul64(x.l0, x.l1)
	h02, l02 := bits.Mul64(x.l0, x.l2)
	h03, l03 := bits.Mul64(x.l0, x.l3)
	h13, l13 := bits.Mul64(x.l1, x.l3)
	h23, l23 := bits.Mul64(x.l2, x.l3)
	r2, c := bits.Add64(l02, h01, 0)
	r3, c := bits.Add64(l03, h02, c)
	r4, c := bits.Add64(l13, h03, c)
	r5, c := bits.Add64(l23, h13, c)
	r6, _ := bits.Add64(h23, 0, c)
	h12, l12 := bits.Mul64(x.l1, x.l2)
	r3, c = bits.Add64(r3, l12, 0)
	r4, c = bits.Add64(r4, h12, c)
	r5, c = bits.Add64(r5, 0, c)
	r6, _ = bits.Add64(r6, 0, c)

	r1, c = bits.Add64(r1, r1, 0)
	r2, c = bits.Add64(r2, r2, c)
	r3, c = bits.Add64(r3, r3, c)
	r4, c = bits.Add64(r4, r4, c)
	r5, c = bits.Add64(r5, r5, c)
	r6, r7 := bits.Add64(r6, r6, c)

	h0, r0 := bits.Mul64(x.l0, x.l0)
	h1, l1 := bits.Mul64(x.l1, x.l1)
	h2, l2 := bits.Mul64(x.l2, x.l2)
	h3, l3 := bits.Mul64(x.l3, x.l3)
	r1, c = bits.Add64(r1, h0, 0)
	r2, c = bits.Add64(r2, l1, c)
	r3, c = bits.Add64(r3, h1, c)
	r4, c = bits.Add64(r4, l2, c)
	r5, c = bits.Add64(r5, h2, c)
	r6, c = bits.Add64(r6, l3, c)
	r7, _ = bits.Add64(r7, h3, c)

	z.reduce(r0, r1, r2, r3, r4, r5, r6, r7)
}

// reduce sets z to a 512-bit integer modulo p, folding the excess three times.
func (z *Element) reduce(r0, r1, r2, r3, r4, r5, r6, r7 uint64) {
	h4, l4 := bits.Mul64(r4, wrap)
	h5, l5 := bits.Mul64(r5, wrap)
	h6, l6 := bits.Mul64(r6, wrap)
	top, l7 := bits.Mul64(r7, wrap)
	r0, c := bits.Add64(r0, l4, 0)
	r1, c = bits.Add64(r1, l5, c)
	r2, c = bits.Add64(r2, l6, c)
	r3, c = bits.Add64(r3, l7, c)
	top, _ = bits.Add64(top, 0, c)
	r1, c = bits.Add64(r1, h4, 0)
	r2, c = bits.Add64(r2, h5, c)
	r3, c = bits.Add64(r3, h6, c)
	top, _ = bits.Add64(top, 0, c)

	high, low := bits.Mul64(top, wrap)
	r0, c = bits.Add64(r0, low, 0)
	r1, c = bits.Add64(r1, high, c)
	r2, c = bits.Add64(r2, 0, c)
	r3, c = bits.Add64(r3, 0, c)

	// An overflow leaves less than 2^66, so the last fold stops at limb 1.
	r0, c = bits.Add64(r0, wrap&-c, 0)
	r1, _ = bits.Add64(r1, 0, c)
	*z = Element{r0, r1, r2, r3}
}
