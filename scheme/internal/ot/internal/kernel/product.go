package kernel

import "encoding/binary"

// A polynomial over GF(2) of degree below 128.
type polynomial struct{ low, high uint64 }

func readPolynomial(b []byte) polynomial {
	return polynomial{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])}
}

func (p polynomial) plus(q polynomial) polynomial { return polynomial{p.low ^ q.low, p.high ^ q.high} }

// innerProductsGeneric sums Karatsuba's three products, and combines and reduces
// them once for each vector.
func innerProductsGeneric(dst, vectors []byte, weights [][16]byte) {
	for ; len(dst) > 0; dst = dst[blockSize:] {
		var low, middle, high polynomial
		for i := range weights {
			a, b := readPolynomial(vectors), readPolynomial(weights[i][:])
			low = low.plus(carryless64(a.low, b.low))
			middle = middle.plus(carryless64(a.low^a.high, b.low^b.high))
			high = high.plus(carryless64(a.high, b.high))
			vectors = vectors[blockSize:]
		}
		sum := fold(low, fold(middle.plus(low).plus(high), high))
		binary.LittleEndian.PutUint64(dst, sum.low)
		binary.LittleEndian.PutUint64(dst[8:], sum.high)
	}
}

// fold returns lower + upper*x^64, where x^128 = x^7 + x^2 + x + 1.
func fold(lower, upper polynomial) polynomial {
	top := upper.high
	return lower.plus(polynomial{top ^ top<<1 ^ top<<2 ^ top<<7, upper.low ^ top>>63 ^ top>>62 ^ top>>57})
}

func carryless64(a, b uint64) polynomial {
	low, high := carryless32(uint32(a), uint32(b)), carryless32(uint32(a>>32), uint32(b>>32))
	middle := carryless32(uint32(a^a>>32), uint32(b^b>>32)) ^ low ^ high
	return polynomial{low ^ middle<<32, high ^ middle>>32}
}

// carryless32 multiplies integers that keep every fourth bit. At most eight
// terms meet in one position, so their carries stay in the gap above it.
func carryless32(a, b uint32) uint64 {
	const fourth = 0x1111111111111111
	x, y := uint64(a), uint64(b)
	x0, x1, x2, x3 := x&fourth, x&(fourth<<1), x&(fourth<<2), x&(fourth<<3)
	y0, y1, y2, y3 := y&fourth, y&(fourth<<1), y&(fourth<<2), y&(fourth<<3)
	return (x0*y0^x1*y3^x2*y2^x3*y1)&fourth |
		(x0*y1^x1*y0^x2*y3^x3*y2)&(fourth<<1) |
		(x0*y2^x1*y1^x2*y0^x3*y3)&(fourth<<2) |
		(x0*y3^x1*y2^x2*y1^x3*y0)&(fourth<<3)
}
