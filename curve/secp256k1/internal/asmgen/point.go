package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// The formulas are those of the group package's portable twins. Where they allow
// it, no product uses the one just before it, so that the processor overlaps them.

const affineSize = 2 * elementSize

func affine(base Mem) (x, y element)      { return at(base, 0), at(base, 1) }
func jacobian(base Mem) (x, y, z element) { return at(base, 0), at(base, 1), at(base, 2) }

func double(name string) {
	routine(name, "p, a *byte")
	x, y, z := jacobian(pointer("a"))
	x3, y3, z3 := jacobian(pointer("p"))
	xx := spill(square(x))
	yy := spill(square(y))
	slope := spill(add(half(xx), xx))
	v := spill(mul(x, yy))
	slope2 := spill(square(slope))
	yyyy := spill(square(yy))
	store(x3, sub(sub(slope2, v), v))
	rise := spill(sub(v, x3))
	store(z3, mul(y, z))
	store(y3, sub(mul(rise, slope), yyyy))
	endRoutine()
}

func addMixed(name string) {
	routine(name, "p, b, z *byte, negate uint64")
	scale := at(pointer("z"), 0)
	zz := spill(square(scale))
	bx, by := affine(pointer("b"))
	signedY := spill(condNeg(by, Load(Param("negate"), GP64())))
	yz := spill(mul(signedY, scale))
	x, y, z := jacobian(pointer("p"))
	dx := spill(sub(mul(bx, zz), x))
	dy := spill(sub(mul(yz, zz), y))
	dx2 := spill(square(dx))
	dy2 := spill(square(dy))
	v := spill(mul(x, dx2))
	dx3 := spill(mul(dx, dx2))
	rest := spill(sub(sub(dy2, v), v))
	store(z, mul(z, dx))
	store(x, sub(rest, dx3))
	rise := spill(sub(v, x))
	drop := spill(mul(y, dx3))
	store(y, sub(mul(rise, dy), drop))
	endRoutine()
}

func addCoZ() {
	routine("addCoZADX", "sum, a, b, ratio *byte")
	ax, ay := affine(pointer("a"))
	bx, by := affine(pointer("b"))
	dx := spill(sub(bx, ax))
	dy := spill(sub(by, ay))
	dx2 := spill(square(dx))
	store(at(pointer("ratio"), 0), load(dx))
	dy2 := spill(square(dy))
	store(ax, mul(ax, dx2))
	scaledBX := spill(mul(bx, dx2))
	x3, y3 := affine(pointer("sum"))
	dx3 := spill(sub(scaledBX, ax))
	store(x3, sub(sub(dy2, ax), scaledBX))
	rise := spill(sub(ax, x3))
	store(ay, mul(ay, dx3))
	store(y3, sub(mul(rise, dy), ay))
	endRoutine()
}

func scale() {
	routine("scaleADX", "p, a, z *byte")
	z := at(pointer("z"), 0)
	zz := spill(square(z))
	x, y := affine(pointer("a"))
	yz := spill(mul(y, z))
	scaledX, scaledY := affine(pointer("p"))
	store(scaledX, mul(x, zz))
	store(scaledY, mul(yz, zz))
	endRoutine()
}

// lookup reads every entry and keeps the one whose position equals index.
func lookup() {
	routine("lookupAVX2", "p, table *byte, n int, index uint64")
	table := pointer("table")
	countdown, minusOne, match, x, y := YMM(), YMM(), YMM(), YMM(), YMM()
	VMOVQ(Load(Param("index"), GP64()), countdown.AsX())
	VPBROADCASTQ(countdown.AsX(), countdown)
	VPCMPEQQ(minusOne, minusOne, minusOne)
	VPXOR(x, x, x)
	VPXOR(y, y, y)
	repeat(func() {
		VPADDQ(minusOne, countdown, countdown)
		VPCMPEQQ(minusOne, countdown, match)
		for i, found := range []Op{x, y} {
			masked := YMM()
			VPAND(table.Offset(i*elementSize), match, masked)
			VPOR(masked, found, found)
		}
		ADDQ(U8(affineSize), table.Base)
	})
	p := pointer("p")
	VMOVDQU(x, p)
	VMOVDQU(y, p.Offset(elementSize))
	VZEROUPPER()
	endRoutine()
}
