// Command field writes the amd64 assembly of the vole package: Montgomery
// arithmetic modulo an order that is given at run time.
package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	elementWords = 4
	elementSize  = 8 * elementWords
	result       = "(z struct{ w0, w1, w2, w3 uint64 })"
)

// An integer is a word to a register, least significant first.
type integer []reg.GPVirtual

func main() {
	ConstraintExpr("amd64,!purego")
	sample()
	dot()
	Generate()
}

func sample() {
	TEXT("sampleADX", NOSPLIT, "func(f, b *byte) "+result)
	field, b := pointer("f"), pointer("b")
	var x integer
	for i := 5; i >= 0; i-- {
		word := GP64()
		MOVQ(b.Offset(8*i), word)
		BSWAPQ(word)
		x = append(x, word)
	}
	x.widen().shift(field).shift(field).reduceAndReturn(field)
}

func dot() {
	TEXT("dotADX", NOSPLIT, "func(f, x, y *byte) "+result)
	field, x, y := pointer("f"), pointer("x"), pointer("y")
	var sum integer
	for range elementWords + 1 {
		sum = sum.widen()
	}
	for i := range elementWords {
		sum = sum.widen()
		for term := range 2 {
			MOVQ(y.Offset(term*elementSize+8*i), reg.RDX)
			sum.addMultiple(x.Offset(term * elementSize))
		}
		sum = sum.shift(field)
	}
	sum.reduceAndReturn(field)
}

func pointer(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }

func (x integer) widen() integer {
	top := GP64()
	XORQ(top, top)
	return append(x, top)
}

// addMultiple adds RDX times an element, on two chains of carries.
func (x integer) addMultiple(element Mem) {
	low, high := GP64(), GP64()
	XORQ(low, low)
	for i := range elementWords {
		MULXQ(element.Offset(8*i), low, high)
		ADCXQ(low, x[i])
		ADOXQ(high, x[i+1])
	}
	MOVQ(U32(0), low) // unlike XOR, this keeps the carries
	for i := elementWords; i < len(x); i++ {
		ADCXQ(low, x[i])
		if i > elementWords {
			ADOXQ(low, x[i])
		}
	}
}

// shift divides by 2^64 in the field, which is its order and then -1/order.
func (x integer) shift(field Mem) integer {
	MOVQ(x[0], reg.RDX)
	IMULQ(field.Offset(elementSize), reg.RDX)
	x.addMultiple(field)
	return x[1:]
}

// reduceAndReturn takes five words that are below three times the order.
func (x integer) reduceAndReturn(order Mem) {
	for range 2 {
		var less integer
		for i, word := range x {
			less = append(less, GP64())
			MOVQ(word, less[i])
			switch i {
			case 0:
				SUBQ(order, less[i])
			case elementWords:
				SBBQ(U8(0), less[i])
			default:
				SBBQ(order.Offset(8*i), less[i])
			}
		}
		for i, word := range x {
			CMOVQCC(less[i], word)
		}
	}
	for i, name := range []string{"w0", "w1", "w2", "w3"} {
		Store(x[i], Return("z").Field(name))
	}
	RET()
}
