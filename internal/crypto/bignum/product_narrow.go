//go:build wasm || 386 || arm || mips || mipsle

package bignum

// With no wide multiply, addends ride in the room that each 32-bit product leaves.
const lowHalf = 1<<32 - 1

// mulAdd returns x·y + a + b, which always fits.
func mulAdd(x, y, a, b uint64) (high, low uint64) {
	return mulAddHalves(x&lowHalf, x>>32, y&lowHalf, y>>32, a, b)
}

// mulAddHalves is kept small enough to be inlined: a call in WebAssembly costs more than it does.
func mulAddHalves(x0, x1, y0, y1, a, b uint64) (high, low uint64) {
	low = x0*y0 + a&lowHalf + b&lowHalf
	a = x1*y0 + a>>32 + low>>32
	b = x0*y1 + b>>32 + a&lowHalf
	return x1*y1 + a>>32 + b>>32, b<<32 | low&lowHalf
}

// addProductGeneric adds x·y to z. It is unrolled because jumps are dear too.
func addProductGeneric(z, x []uint64, y uint64) (carry uint64) {
	y0, y1 := y&lowHalf, y>>32
	for ; len(z) >= 8 && len(x) >= 8; z, x = z[8:], x[8:] {
		carry, z[0] = mulAddHalves(x[0]&lowHalf, x[0]>>32, y0, y1, z[0], carry)
		carry, z[1] = mulAddHalves(x[1]&lowHalf, x[1]>>32, y0, y1, z[1], carry)
		carry, z[2] = mulAddHalves(x[2]&lowHalf, x[2]>>32, y0, y1, z[2], carry)
		carry, z[3] = mulAddHalves(x[3]&lowHalf, x[3]>>32, y0, y1, z[3], carry)
		carry, z[4] = mulAddHalves(x[4]&lowHalf, x[4]>>32, y0, y1, z[4], carry)
		carry, z[5] = mulAddHalves(x[5]&lowHalf, x[5]>>32, y0, y1, z[5], carry)
		carry, z[6] = mulAddHalves(x[6]&lowHalf, x[6]>>32, y0, y1, z[6], carry)
		carry, z[7] = mulAddHalves(x[7]&lowHalf, x[7]>>32, y0, y1, z[7], carry)
	}
	if len(z) >= 4 && len(x) >= 4 {
		carry, z[0] = mulAddHalves(x[0]&lowHalf, x[0]>>32, y0, y1, z[0], carry)
		carry, z[1] = mulAddHalves(x[1]&lowHalf, x[1]>>32, y0, y1, z[1], carry)
		carry, z[2] = mulAddHalves(x[2]&lowHalf, x[2]>>32, y0, y1, z[2], carry)
		carry, z[3] = mulAddHalves(x[3]&lowHalf, x[3]>>32, y0, y1, z[3], carry)
		z, x = z[4:], x[4:]
	}
	for i := range z {
		carry, z[i] = mulAddHalves(x[i]&lowHalf, x[i]>>32, y0, y1, z[i], carry)
	}
	return carry
}
