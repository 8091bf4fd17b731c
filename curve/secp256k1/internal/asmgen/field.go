package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func fieldMul() {
	routine("mulADX", "z, x, y *byte")
	product := mul(at(pointer("x"), 0), at(pointer("y"), 0))
	store(at(pointer("z"), 0), product)
	endRoutine()
}

func fieldSquare() {
	routine("squareADX", "z, x *byte")
	product := square(at(pointer("x"), 0))
	store(at(pointer("z"), 0), product)
	endRoutine()
}

// repeat runs body as many times as the positive parameter n says.
func repeat(body func()) {
	remaining := Load(Param("n"), GP64())
	Label("again")
	body()
	DECQ(remaining)
	JNZ(LabelRef("again"))
}

// fieldSquareTimes keeps one element in registers while squaring it.
func fieldSquareTimes() {
	routine("squareTimesADX", "z *byte, n int")
	z := load(at(pointer("z"), 0))
	repeat(func() { store(z, square(z)) })
	store(at(pointer("z"), 0), z)
	endRoutine()
}

// fieldSquareEachTimes squares several elements in turn, so that the processor
// overlaps their independent chains.
func fieldSquareEachTimes() {
	routine("squareEachTimesADX", "first *byte, count, n int")
	repeat(func() {
		z, left := pointer("first"), Load(Param("count"), GP64())
		Label("element")
		store(at(z, 0), square(at(z, 0)))
		ADDQ(U8(elementSize), z.Base)
		DECQ(left)
		JNZ(LabelRef("element"))
	})
	endRoutine()
}
