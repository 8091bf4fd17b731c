//go:build !purego

package bignum

import "golang.org/x/sys/cpu"

const (
	lanes      = 8
	laneDigits = 30
	digitBits  = 52
	digitMask  = 1<<digitBits - 1
)

var hasLanes = cpu.X86.HasAVX512F && cpu.X86.HasAVX512IFMA

// A bundle is eight numbers in digits of 52 bits, with one vector for each place.
type bundle [laneDigits][lanes]uint64

// squareLanesIFMA sets z to z²/R·2^shift modulo m, for R = 2^1560 and shifts of 0
// or 1. With moduli of up to 1,536 bits, a z below 4m stays so.
//
//go:noescape
func squareLanesIFMA(z, m, inverses, shifts *uint64)

// CandidatesPerTry is how many the processor can test at once.
func CandidatesPerTry() int {
	if useAssembly && hasLanes {
		return lanes
	}
	return 1
}

// passFermat is [passesFermat] for [CandidatesPerTry] numbers of one size.
func passFermat(candidates []Nat) []bool {
	if len(candidates) != lanes {
		return []bool{passesFermat(candidates[0])}
	}
	var z, m bundle
	var inverses, shifts [lanes]uint64
	defer func() { z, m, inverses, shifts = bundle{}, bundle{}, [lanes]uint64{}, [lanes]uint64{} }()
	var ones [lanes]Nat
	for lane, p := range candidates {
		_, ones[lane] = FromUint64(1).Lsh(laneDigits * digitBits).QuoRem(p)
		z.set(lane, ones[lane])
		m.set(lane, p)
		inverses[lane] = -invertLimb(p.limbs[0])
	}
	for bit := candidates[0].Bits() - 1; bit >= 0; bit-- {
		for lane, p := range candidates {
			shifts[lane] = p.window(bit, 1)
		}
		squareLanesIFMA(&z[0][0], &m[0][0], &inverses[0], &shifts[0])
	}
	passed := make([]bool, lanes)
	for lane, p := range candidates {
		power, two := z.get(lane), ones[lane].Lsh(1)
		_, got := power.QuoRem(p)
		_, want := two.QuoRem(p)
		passed[lane] = got.Equal(want).Bool()
		for _, x := range []Nat{ones[lane], power, two, got, want} {
			x.Erase()
		}
	}
	return passed
}

func (b *bundle) set(lane int, x Nat) {
	for i := range b {
		b[i][lane] = x.window(i*digitBits, digitBits)
	}
}

func (b *bundle) get(lane int) Nat {
	limbs := make([]uint64, laneDigits*digitBits/limbBits+1)
	for i := range b {
		digit, limb, offset := b[i][lane]&digitMask, i*digitBits/limbBits, i*digitBits%limbBits
		limbs[limb] |= digit << offset
		limbs[limb+1] |= digit >> (limbBits - offset)
	}
	return Nat{limbs}
}
