package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transposeSquare turns 128 bits of 128 columns into rows, in tiles of 32
// columns by 64 bits.
func transposeSquare() {
	routine("transposeAVX2", "rows, columns *byte, stride int")
	rows, columns, stride := pointer("rows"), pointer("columns"), argument("stride")
	left := GP64()
	MOVQ(U32(128), left)
	whileAtLeast("tiles", left, 32, func() {
		for half := range 2 {
			for i, vector := range gatherBytes(columns, stride, half) {
				storeBits(rows.Offset((8*half+i)*8*blockSize), vector)
			}
		}
		skip := GP64()
		IMUL3Q(U8(32), stride, skip)
		ADDQ(skip, columns.Base)
		ADDQ(U8(32/8), rows.Base)
	})
	endRoutine()
}

// gatherBytes returns vectors of which number i contains byte 8*half+i of 32
// columns. Each of four interleavings moves one bit of the column's number from
// the choice of vector to the position in it.
func gatherBytes(columns Mem, stride reg.Register, half int) (vectors [8]reg.VecVirtual) {
	first, eight := GP64(), GP64()
	MOVQ(columns.Base, first)
	IMUL3Q(U8(8), stride, eight)
	for i := range vectors {
		a, b, second := YMM(), YMM(), GP64()
		LEAQ(Mem{Base: first, Index: eight, Scale: 1}, second)
		loadLanes(a, first, eight)
		loadLanes(b, second, eight)
		if half == 0 {
			VPUNPCKLBW(b, a, a)
		} else {
			VPUNPCKHBW(b, a, a)
		}
		vectors[i] = a
		ADDQ(stride, first)
	}
	for range 3 {
		var next [8]reg.VecVirtual
		for i := range 4 {
			next[2*i], next[2*i+1] = YMM(), YMM()
			VPUNPCKLBW(vectors[i+4], vectors[i], next[2*i])
			VPUNPCKHBW(vectors[i+4], vectors[i], next[2*i+1])
		}
		vectors = next
	}
	return vectors
}

// loadLanes loads a column, and the one that comes sixteen later. The first load
// writes the whole vector, or avo would keep its upper lane live from the entry.
func loadLanes(vector reg.VecVirtual, column, eightStrides reg.Register) {
	VBROADCASTI128(Mem{Base: column}, vector)
	VINSERTI128(U8(1), Mem{Base: column, Index: eightStrides, Scale: 2}, vector, vector)
}

// storeBits writes bit i of every byte to row i.
func storeBits(rows Mem, vector reg.VecVirtual) {
	for i := 7; i >= 0; i-- {
		topBits := GP32()
		VPMOVMSKB(vector, topBits)
		MOVL(topBits, rows.Offset(i*blockSize))
		if i > 0 {
			VPADDB(vector, vector, vector)
		}
	}
}
