package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	lanes      = 8
	laneDigits = 30
	digitBits  = 52
)

// squareLanes squares eight numbers at once by Montgomery's method, and shifts each
// result left. The whole sum stays in registers, where 120 terms fit a digit.
func squareLanes() {
	routine("squareLanesIFMA", "z, m, inverses, shifts *uint64")
	z, m, inverses, shifts := argument("z"), argument("m"), argument("inverses"), argument("shifts")
	digit := func(pointer reg.Register, i int) Mem { return limb(pointer, i*lanes) }
	zero := func(r reg.VecVirtual) { VPXORQ(r, r, r) }
	var sum [laneDigits]reg.VecVirtual
	for i := range sum {
		sum[i] = ZMM()
		zero(sum[i])
	}
	factor, quotient, row, end := ZMM(), ZMM(), GP64(), GP64()
	addRows := func(multiplyAdd func(...Op), from int) {
		for i := from; i < laneDigits; i++ {
			multiplyAdd(digit(z, i), factor, sum[i])
			multiplyAdd(digit(m, i), quotient, sum[i])
		}
	}

	MOVQ(z, row)
	LEAQ(digit(z, laneDigits), end)
	until("row", row, end, func() {
		VMOVDQU64(digit(row, 0), factor)
		VPMADD52LUQ(digit(z, 0), factor, sum[0])
		zero(quotient)
		VPMADD52LUQ(digit(inverses, 0), sum[0], quotient)
		VPMADD52LUQ(digit(m, 0), quotient, sum[0])
		addRows(VPMADD52LUQ, 1)
		// The lowest digit is now a carry alone. The high halves belong one digit up, so they follow the move.
		VPSRLQ(U8(digitBits), sum[0], sum[0])
		VPADDQ(sum[1], sum[0], sum[0])
		for i := 2; i < laneDigits; i++ {
			VMOVDQA64(sum[i], sum[i-1])
		}
		zero(sum[laneDigits-1])
		addRows(VPMADD52HUQ, 0)
		advance(lanes, row)
	})

	carry := quotient
	zero(carry)
	for i := range sum {
		VPSLLVQ(digit(shifts, 0), sum[i], sum[i])
		VPADDQ(carry, sum[i], sum[i])
		VPSRLQ(U8(digitBits), sum[i], carry)
		VMOVDQU64(sum[i], digit(z, i)) // multiplication ignores the carry that stays in the top bits
		zero(sum[i])
	}
	VZEROUPPER()
	RET()
}
