package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachBlock runs body over two rows of n limbs, where n is not zero.
func eachBlock(first, second string, body func(first, second reg.Register)) {
	a, b, left := argument(first), argument(second), argument("n")
	Label("block")
	body(a, b)
	advance(blockLimbs, a, b)
	SUBQ(U8(blockLimbs), left)
	JNE(LabelRef("block"))
}

// cleared returns a zero, and clears both carries.
func cleared() reg.Register {
	r := GP64()
	XORQ(r, r)
	return r
}

func addProduct() {
	routine("addProductADX", "z, x *uint64, y uint64, n int", "carry uint64")
	Load(Param("y"), factor)
	carry := cleared()
	eachBlock("z", "x", func(z, x reg.Register) {
		none, below := cleared(), carry
		for i := range blockLimbs {
			lower, upper := GP64(), GP64()
			MULXQ(limb(x, i), lower, upper)
			ADCXQ(below, lower)
			ADOXQ(limb(z, i), lower)
			MOVQ(lower, limb(z, i))
			below = upper
		}
		ADCXQ(none, below)
		ADOXQ(none, below)
		MOVQ(below, carry)
	})
	Store(carry, ReturnIndex(0))
	RET()
}

func weightedSum() {
	routine("weightedSumADX", "x, weights *uint64, n int", "high, low uint64")
	sumHigh, sumLow := cleared(), cleared()
	eachBlock("x", "weights", func(x, weights reg.Register) {
		for i := range blockLimbs {
			lower, upper := GP64(), GP64()
			MOVQ(limb(x, i), factor)
			MULXQ(limb(weights, i), lower, upper)
			ADDQ(lower, sumLow)
			ADCQ(upper, sumHigh)
		}
	})
	Store(sumHigh, ReturnIndex(0))
	Store(sumLow, ReturnIndex(1))
	RET()
}
