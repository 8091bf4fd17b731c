package main

//nolint:revive // avo is made to be dot-imported, so that its calls read as assembly
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These functions emit field arithmetic inline. As in the Go twin, an element is
// any 256-bit integer. No address depends on its value, and no branch either,
// except in a varTime routine.

const (
	// wrap is 2^256 modulo p.
	wrap        = 1<<32 + 977
	elementSize = 32
)

// An element is four limbs, in memory or in registers.
type element [4]Op

// at returns the element at an index from base.
func at(base Mem, index int) (e element) {
	for i := range e {
		e[i] = base.Offset(index*elementSize + 8*i)
	}
	return e
}

func registers() element { return element{GP64(), GP64(), GP64(), GP64()} }

func store(to, from element) element {
	for i := range to {
		MOVQ(from[i], to[i])
	}
	return to
}

// load returns e in registers. If it is there already, they are e's own, so an
// operation that starts with load consumes such an operand.
func load(e element) element {
	if IsRegister(e[0]) {
		return e
	}
	return store(registers(), e)
}

// spill moves e from registers to the stack. A product needs nearly all of them.
func spill(e element) element { return store(at(AllocLocal(elementSize), 0), e) }

// zero returns a zeroed register, and clears the carry and overflow flags.
func zero() GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

func constant(value uint64) GPVirtual {
	r := GP64()
	MOVQ(U64(value), r)
	return r
}

// chain applies first to the lowest limbs and rest to the others.
func chain(first, rest func(from, to Op), from, to element) {
	first(from[0], to[0])
	for i := 1; i < len(to); i++ {
		rest(from[i], to[i])
	}
}

func add(x, y element) element { return addOrSub(ADDQ, ADCQ, x, y) }
func sub(x, y element) element { return addOrSub(SUBQ, SBBQ, x, y) }

// addOrSub folds an overflow back as wrap. That can overflow once more, and then
// the second fold cannot leave the low limb.
func addOrSub(first, rest func(from, to Op), x, y element) element {
	r := load(x)
	fold, w := zero(), constant(wrap)
	chain(first, rest, y, r)
	CMOVQCS(w, fold)
	first(fold, r[0])
	rareCarry(func() {
		first(overflowFold(rest, r[1:], w), r[0])
	})
	return r
}

// overflowFold passes the carry through limbs, and returns w if it comes out at
// the top and zero if not.
func overflowFold(propagate func(from, to Op), limbs []Op, w Op) Op {
	fold := GP64()
	MOVL(U32(0), fold.As32()) // unlike XOR, this keeps the carry
	for _, limb := range limbs {
		propagate(fold, limb)
	}
	CMOVQCS(w, fold)
	return fold
}

// half adds p to an odd x, then shifts.
func half(x element) element {
	r := load(x)
	odd, low := GP64(), constant(1<<64-wrap)
	MOVQ(r[0], odd)
	ANDQ(U8(1), odd)
	NEGQ(odd)
	ANDQ(odd, low)
	top := zero()
	chain(ADDQ, ADCQ, element{low, odd, odd, odd}, r)
	ADCQ(top, top)
	// SHRD would do, but is several times slower on AMD processors.
	for i, above := range []Op{r[1], r[2], r[3], top} {
		bit := GP64()
		MOVQ(above, bit)
		SHLQ(U8(63), bit)
		SHRQ(U8(1), r[i])
		ORQ(bit, r[i])
	}
	return r
}

// condNeg returns -x if cond is 1 and x if it is 0. x must be in memory.
func condNeg(x element, cond Op) element {
	r := sub(element{zero(), zero(), zero(), zero()}, x)
	TESTQ(cond, cond)
	chain(CMOVQEQ, CMOVQEQ, x, r)
	return r
}

// mulRDX returns the halves of x*RDX, leaving the flags alone.
func mulRDX(x Op) (low, high Op) {
	low, high = GP64(), GP64()
	MULXQ(x, low, high)
	return low, high
}

// mul returns x*y. y must be in memory.
func mul(x, y element) element {
	var r [8]Op
	MOVQ(x[0], RDX)
	r[0], r[1] = mulRDX(y[0])
	for j, accumulate := range []func(from, to Op){ADDQ, ADCQ, ADCQ} {
		var low Op
		low, r[j+2] = mulRDX(y[j+1])
		accumulate(low, r[j+1])
	}
	ADCQ(U8(0), r[4])
	for i := 1; i < 4; i++ {
		MOVQ(x[i], RDX)
		r[i+4] = addRow(r[i:i+4], y)
	}
	return reduce(r)
}

// addRow adds y*RDX to four limbs and returns the fifth. Low halves ride the
// carry flag and high halves the overflow flag.
func addRow(r []Op, y element) (top Op) {
	nothing := zero()
	for j := range y {
		var low Op
		low, top = mulRDX(y[j])
		ADCXQ(low, r[j])
		if j < 3 {
			ADOXQ(top, r[j+1])
		}
	}
	ADOXQ(nothing, top)
	ADCXQ(nothing, top)
	return top
}

// square returns x*x.
func square(x element) element {
	// The products of different limbs, once each.
	var r [8]Op
	var low, high Op
	MOVQ(x[0], RDX)
	r[1], r[2] = mulRDX(x[1])
	low, r[3] = mulRDX(x[2])
	ADDQ(low, r[2])
	low, r[4] = mulRDX(x[3])
	ADCQ(low, r[3])
	MOVQ(x[1], RDX)
	low, r[5] = mulRDX(x[3])
	ADCQ(low, r[4])
	MOVQ(x[2], RDX)
	low, r[6] = mulRDX(x[3])
	ADCQ(low, r[5])
	ADCQ(U8(0), r[6])
	low, high = mulRDX(x[1])
	ADDQ(low, r[3])
	ADCQ(high, r[4])
	ADCQ(U8(0), r[5])
	ADCQ(U8(0), r[6])

	// Double them on the carry flag while adding the squares on the overflow flag.
	r[7] = zero()
	for i := range x {
		MOVQ(x[i], RDX)
		low, high = mulRDX(RDX)
		if i == 0 {
			r[0] = low
		} else {
			ADCXQ(r[2*i], r[2*i])
			ADOXQ(low, r[2*i])
		}
		ADCXQ(r[2*i+1], r[2*i+1])
		ADOXQ(high, r[2*i+1])
	}
	return reduce(r)
}

// reduce folds a 512-bit integer three times.
func reduce(wide [8]Op) element {
	r := element(wide[:4])
	MOVQ(U64(wrap), RDX)
	low, high := mulRDX(addRow(r[:], element(wide[4:])))
	ADDQ(low, r[0])
	ADCQ(high, r[1])
	rareCarry(func() {
		// An overflow leaves less than 2^66, so the last fold stops at limb 1.
		ADDQ(overflowFold(ADCQ, r[2:], RDX), r[0])
		ADCQ(U8(0), r[1])
	})
	return r
}
