package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// innerProducts sums unreduced products, and reduces once for each vector.
func innerProducts() {
	routine("innerProductsCLMUL", "dst, vectors, weights *byte, count, length int")
	dst, vectors := pointer("dst"), pointer("vectors")
	scalar, tail := GP64(), XMM()
	MOVQ(U32(0x87), scalar) // x^128 = x^7 + x^2 + x + 1
	VMOVQ(scalar, tail)
	whileAtLeast("vector", argument("count"), 1, func() {
		low, middle, high := zero(), zero(), zero()
		weights := pointer("weights")
		whileAtLeast("term", argument("length"), 1, func() {
			element, weight := XMM(), XMM()
			VMOVDQU(vectors, element)
			VMOVDQU(weights, weight)
			addProduct(low, element, 0, weight, 0)
			addProduct(middle, element, 0, weight, 1)
			addProduct(middle, element, 1, weight, 0)
			addProduct(high, element, 1, weight, 1)
			ADDQ(U8(blockSize), vectors.Base)
			ADDQ(U8(blockSize), weights.Base)
		})
		fold(middle, high, tail)
		fold(low, middle, tail)
		VMOVDQU(low, dst)
		ADDQ(U8(blockSize), dst.Base)
	})
	endRoutine()
}

func addProduct(sum, a reg.VecVirtual, halfOfA U8, b reg.VecVirtual, halfOfB U8) {
	product := XMM()
	VPCLMULQDQ(halfOfB<<4|halfOfA, b, a, product)
	VPXOR(product, sum, sum)
}

// fold adds upper*x^64 to lower, modulo the field's polynomial.
func fold(lower, upper, tail reg.VecVirtual) {
	addProduct(lower, upper, 1, tail, 0)
	VPSLLDQ(U8(8), upper, upper)
	VPXOR(upper, lower, lower)
}
