package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Every kernel multiplies a block of eight limbs by a stream of limbs. The running
// sum is a window of eight registers that slides along the product, so that eight
// multiplications cost one load and one store of it. That takes every register.
var (
	window                 = []reg.Register{reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14, reg.R15}
	block, stream, product = reg.RCX, reg.RSI, reg.RDI
	factor, low, finished  = reg.RDX, reg.RAX, reg.RBX
	zero                   = reg.RBP
)

const unrolledSteps = 4

// clearFlags also frees a step from waiting for the carries of the one before.
func clearFlags() { XORL(reg.EBP, reg.EBP) }

func clearWindow() {
	for _, w := range window {
		XORQ(w, w)
	}
}

func storeWindow() {
	for i, w := range window {
		MOVQ(w, limb(product, i))
	}
}

// slide adds factor times width limbs to finished and the window above it. Each
// high half lands one register down, which moves the window for free. The sum
// always fits, so no carry is left.
func slide(limbs reg.Register, width int) {
	below := reg.Register(finished)
	for i, w := range window[:width] {
		MULXQ(limb(limbs, i), low, w)
		ADCXQ(low, below)
		if i+1 < width {
			ADOXQ(window[i+1], w)
		}
		below = w
	}
	ADOXQ(zero, below)
	ADCXQ(zero, below)
}

// step finishes limb i of the product with limb i of the stream.
func step(i, width int) {
	MOVQ(limb(stream, i), factor)
	MOVQ(limb(product, i), finished)
	clearFlags()
	ADOXQ(window[0], finished)
	slide(block, width)
	MOVQ(finished, limb(product, i))
}

func streamUntil(end Mem) {
	until("stream", stream, end, func() {
		for i := range unrolledSteps {
			step(i, blockLimbs)
		}
		advance(unrolledSteps, stream, product)
	})
}

// endOf keeps on the stack the address n limbs after a parameter.
func endOf(name string) Mem {
	end := AllocLocal(8)
	Load(Param(name), low)
	Load(Param("n"), factor)
	LEAQ(Mem{Base: low, Index: factor, Scale: limbSize}, low)
	MOVQ(low, end)
	return end
}

// rewind moves a pointer n limbs back.
func rewind(pointer reg.Register) {
	Load(Param("n"), low)
	SHLQ(U8(3), low)
	SUBQ(low, pointer)
}
