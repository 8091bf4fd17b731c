//go:build limb29 || wasm || 386 || arm || mips || mipsle

package field

func mulGeneric(z, x, y *Element) {
	a0, a1, a2 := uint64(x.limbs[0]), uint64(x.limbs[1]), uint64(x.limbs[2])
	a3, a4, a5 := uint64(x.limbs[3]), uint64(x.limbs[4]), uint64(x.limbs[5])
	a6, a7, a8 := uint64(x.limbs[6]), uint64(x.limbs[7]), uint64(x.limbs[8])
	b0, b1, b2 := uint64(y.limbs[0]), uint64(y.limbs[1]), uint64(y.limbs[2])
	b3, b4, b5 := uint64(y.limbs[3]), uint64(y.limbs[4]), uint64(y.limbs[5])
	b6, b7, b8 := uint64(y.limbs[6]), uint64(y.limbs[7]), uint64(y.limbs[8])
	z.reduce(
		a0*b0,
		a0*b1+a1*b0,
		a0*b2+a1*b1+a2*b0,
		a0*b3+a1*b2+a2*b1+a3*b0,
		a0*b4+a1*b3+a2*b2+a3*b1+a4*b0,
		a0*b5+a1*b4+a2*b3+a3*b2+a4*b1+a5*b0,
		a0*b6+a1*b5+a2*b4+a3*b3+a4*b2+a5*b1+a6*b0,
		a0*b7+a1*b6+a2*b5+a3*b4+a4*b3+a5*b2+a6*b1+a7*b0,
		a0*b8+a1*b7+a2*b6+a3*b5+a4*b4+a5*b3+a6*b2+a7*b1+a8*b0,
		a1*b8+a2*b7+a3*b6+a4*b5+a5*b4+a6*b3+a7*b2+a8*b1,
		a2*b8+a3*b7+a4*b6+a5*b5+a6*b4+a7*b3+a8*b2,
		a3*b8+a4*b7+a5*b6+a6*b5+a7*b4+a8*b3,
		a4*b8+a5*b7+a6*b6+a7*b5+a8*b4,
		a5*b8+a6*b7+a7*b6+a8*b5,
		a6*b8+a7*b7+a8*b6,
		a7*b8+a8*b7,
		a8*b8,
	)
}

func squareGeneric(z, x *Element) {
	a0, a1, a2 := uint64(x.limbs[0]), uint64(x.limbs[1]), uint64(x.limbs[2])
	a3, a4, a5 := uint64(x.limbs[3]), uint64(x.limbs[4]), uint64(x.limbs[5])
	a6, a7, a8 := uint64(x.limbs[6]), uint64(x.limbs[7]), uint64(x.limbs[8])
	z.reduce(
		a0*a0,
		2*a0*a1,
		2*a0*a2+a1*a1,
		2*(a0*a3+a1*a2),
		2*(a0*a4+a1*a3)+a2*a2,
		2*(a0*a5+a1*a4+a2*a3),
		2*(a0*a6+a1*a5+a2*a4)+a3*a3,
		2*(a0*a7+a1*a6+a2*a5+a3*a4),
		2*(a0*a8+a1*a7+a2*a6+a3*a5)+a4*a4,
		2*(a1*a8+a2*a7+a3*a6+a4*a5),
		2*(a2*a8+a3*a7+a4*a6)+a5*a5,
		2*(a3*a8+a4*a7+a5*a6),
		2*(a4*a8+a5*a7)+a6*a6,
		2*(a5*a8+a6*a7),
		2*a6*a8+a7*a7,
		2*a7*a8,
		a8*a8,
	)
}

// reduce sets z from the columns of a product. Each is below 9 * 2^60, which
// leaves room for everything added to it here.
func (z *Element) reduce(c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12, c13, c14, c15, c16 uint64) {
	// Cut the high columns down to limbs, so that they can be multiplied.
	c10 += c9 >> limbBits
	c11 += c10 >> limbBits
	c12 += c11 >> limbBits
	c13 += c12 >> limbBits
	c14 += c13 >> limbBits
	c15 += c14 >> limbBits
	c16 += c15 >> limbBits
	c17 := c16 >> limbBits
	c9, c10, c11, c12 = c9&limbMask, c10&limbMask, c11&limbMask, c12&limbMask
	c13, c14, c15, c16 = c13&limbMask, c14&limbMask, c15&limbMask, c16&limbMask

	c0 += c9 * fold0
	c1 += c10*fold0 + c9*fold1 + c0>>limbBits
	c2 += c11*fold0 + c10*fold1 + c1>>limbBits
	c3 += c12*fold0 + c11*fold1 + c2>>limbBits
	c4 += c13*fold0 + c12*fold1 + c3>>limbBits
	c5 += c14*fold0 + c13*fold1 + c4>>limbBits
	c6 += c15*fold0 + c14*fold1 + c5>>limbBits
	c7 += c16*fold0 + c15*fold1 + c6>>limbBits
	c8 += c17*fold0 + c16*fold1 + c7>>limbBits

	// What remains above 2^261 is below 2^40.
	top := c17*fold1 + c8>>limbBits
	c0 = c0&limbMask + top*fold0
	c1 = c1&limbMask + top*fold1 + c0>>limbBits
	z.limbs[0] = uint32(c0 & limbMask)
	z.limbs[1] = uint32(c1 & limbMask)
	z.limbs[2] = uint32(c2&limbMask + c1>>limbBits)
	z.limbs[3] = uint32(c3 & limbMask)
	z.limbs[4] = uint32(c4 & limbMask)
	z.limbs[5] = uint32(c5 & limbMask)
	z.limbs[6] = uint32(c6 & limbMask)
	z.limbs[7] = uint32(c7 & limbMask)
	z.limbs[8] = uint32(c8 & limbMask)
}
