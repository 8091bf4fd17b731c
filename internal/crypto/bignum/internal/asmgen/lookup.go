package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorLimbs = 4

// lookUp scans the table in columns as wide as the registers hold.
func lookUp() {
	routine("lookUpAVX2", "z, table *uint64, index uint64, n, tableLimbs int")
	z, column, n, end := argument("z"), argument("table"), argument("n"), argument("tableLimbs")
	LEAQ(Mem{Base: column, Index: end, Scale: limbSize}, end)
	index, minusOne, left := YMM(), YMM(), argument("n")
	VMOVQ(argument("index"), index.AsX())
	VPBROADCASTQ(index.AsX(), index)
	VPCMPEQQ(index, index, minusOne)

	for _, width := range []int{3 * blockLimbs, blockLimbs} {
		label := fmt.Sprint("columnOf", width)
		Label(label)
		CMPQ(left, U8(width))
		JLT(LabelRef(label + "Done"))
		sums := make([]reg.VecVirtual, width/vectorLimbs)
		for i := range sums {
			sums[i] = zeroVector()
		}
		entry, position := GP64(), zeroVector()
		MOVQ(column, entry)
		until(label+"Entry", entry, end, func() {
			mask, masked := YMM(), YMM()
			VPCMPEQQ(index, position, mask)
			VPSUBQ(minusOne, position, position)
			for i, sum := range sums {
				VPAND(limb(entry, i*vectorLimbs), mask, masked)
				VPOR(masked, sum, sum)
			}
			LEAQ(Mem{Base: entry, Index: n, Scale: limbSize}, entry)
		})
		for i, sum := range sums {
			VMOVDQU(sum, limb(z, i*vectorLimbs))
		}
		advance(width, z, column)
		SUBQ(U8(width), left)
		JMP(LabelRef(label))
		Label(label + "Done")
	}
	VZEROALL()
	RET()
}

func zeroVector() reg.VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}
