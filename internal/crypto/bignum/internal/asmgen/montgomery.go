package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// startProduct clears the low half. The high half is written before it is read.
func startProduct() {
	end := endOf("product")
	Load(Param("product"), product)
	VPXOR(reg.X0, reg.X0, reg.X0)
	until("clear", product, end, func() {
		for i := 0; i < blockLimbs; i += 2 {
			VMOVDQU(reg.X0, limb(product, i))
		}
		advance(blockLimbs, product)
	})
	Load(Param("product"), product)
}

func multiply() {
	routine("multiplyADX", "product, x, y *uint64, n int")
	xEnd, yEnd := endOf("x"), endOf("y")
	startProduct()
	Load(Param("y"), block)
	until("block", block, yEnd, func() {
		clearWindow()
		Load(Param("x"), stream)
		streamUntil(xEnd)
		storeWindow()
		rewind(product)
		advance(blockLimbs, block, product)
	})
	RET()
}

// square multiplies each limb by those below it only, and doubles the sum.
func square() {
	routine("squareADX", "product, x *uint64, n int")
	end, diagonal := endOf("x"), AllocLocal(8)
	startProduct()
	Load(Param("x"), block)
	until("block", block, end, func() {
		MOVQ(product, diagonal)
		MOVQ(block, stream)
		clearWindow()
		for i := 1; i < blockLimbs; i++ {
			step(i, i)
		}
		advance(blockLimbs, stream, product)
		streamUntil(end)
		storeWindow()
		MOVQ(diagonal, product)
		advance(2*blockLimbs, product)
		advance(blockLimbs, block)
	})
	doubleAndAddSquares()
	RET()
}

func doubleAndAddSquares() {
	left := reg.RCX // JCXZQ is the one test that spares both carries
	Load(Param("x"), stream)
	Load(Param("product"), product)
	Load(Param("n"), left)
	clearFlags()
	Label("double")
	for i := range unrolledSteps {
		halves := window[:2]
		MOVQ(limb(stream, i), factor)
		MULXQ(factor, halves[0], halves[1])
		for j, half := range halves {
			MOVQ(limb(product, 2*i+j), low)
			ADCXQ(low, low)
			ADOXQ(half, low)
			MOVQ(low, limb(product, 2*i+j))
		}
	}
	advance(unrolledSteps, stream)
	advance(2*unrolledSteps, product)
	LEAQ(Mem{Base: left, Disp: -unrolledSteps}, left)
	// The JCXZQ that avo offers takes no label.
	Instruction(&ir.Instruction{Opcode: "JCXZQ", Operands: []Op{LabelRef("doubled")}, IsBranch: true, IsConditional: true})
	JMP(LabelRef("double"))
	Label("doubled")
}

func reduce() {
	routine("reduceADX", "z, product, m *uint64, inverse uint64, n int")
	modulusEnd, middle, overflow := endOf("m"), endOf("product"), AllocLocal(8)
	MOVQ(U32(0), overflow)
	Load(Param("product"), block)
	until("block", block, middle, func() {
		Load(Param("m"), stream)
		cancelBlock()
		LEAQ(limb(block, blockLimbs), product)
		advance(blockLimbs, stream)
		streamUntil(modulusEnd)
		addWindow(overflow)
		advance(blockLimbs, block)
	})
	subtractModulusIf(overflow)
	RET()
}

// cancelBlock finds the eight multipliers of m that turn a block of the product
// to zero, and leaves them in its place.
func cancelBlock() {
	for i, w := range window {
		MOVQ(limb(block, i), w)
	}
	for i := range blockLimbs {
		Load(Param("inverse"), factor)
		IMULQ(window[0], factor)
		MOVQ(window[0], finished)
		clearFlags()
		slide(stream, blockLimbs)
		MOVQ(factor, limb(block, i))
	}
}

// addWindow takes its carry from overflow and leaves one there, as 0 or -1.
func addWindow(overflow Mem) {
	MOVQ(overflow, low)
	NEGQ(low)
	for i, w := range window {
		ADCQ(limb(product, i), w)
	}
	storeWindow()
	SBBQ(low, low)
	MOVQ(low, overflow)
}

// subtractModulusIf masks by multiplying, since AND would clear the borrow.
func subtractModulusIf(overflow Mem) {
	z, left := product, finished
	Load(Param("z"), z)
	Load(Param("m"), stream)
	Load(Param("n"), left)
	SHRQ(U8(3), left)
	MOVQ(overflow, factor)
	NEGQ(factor)
	clearFlags()
	Label("subtract")
	for i, w := range window {
		MULXQ(limb(stream, i), low, zero)
		MOVQ(limb(block, i), w)
		SBBQ(low, w)
	}
	storeWindow()
	advance(blockLimbs, block, stream, z)
	DECQ(left)
	JNE(LabelRef("subtract"))
}
