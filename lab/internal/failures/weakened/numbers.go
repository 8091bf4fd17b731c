package weakened

import (
	"math/bits"

	"github.com/tutti/tutti/internal/base/transcript"
	"github.com/tutti/tutti/lab/internal/toycurve"
)

const order = toycurve.Order

func mod(a, n int64) int64 { return (a%n + n) % n }

func mul(a, b, n int64) int64 {
	high, low := bits.Mul64(uint64(mod(a, n)), uint64(mod(b, n)))
	return int64(bits.Rem64(high, low, uint64(n)))
}

func power(base, exponent, n int64) int64 {
	result := int64(1)
	for ; exponent > 0; exponent, base = exponent/2, mul(base, base, n) {
		if exponent%2 == 1 {
			result = mul(result, base, n)
		}
	}
	return result
}

// inverse returns 1/a modulo n, or 0 if there is none.
func inverse(a, n int64) int64 {
	r, nextR, t, nextT := n, mod(a, n), int64(0), int64(1)
	for nextR != 0 {
		quotient := r / nextR
		r, nextR, t, nextT = nextR, r-quotient*nextR, nextT, t-quotient*nextT
	}
	if r != 1 {
		return 0
	}
	return mod(t, n)
}

// divide is division of scalars.
func divide(a, b int64) int64 { return mul(a, inverse(b, order), order) }

func times(k int64, p *toycurve.Point) *toycurve.Point { return toycurve.Times(int(mod(k, order)), p) }

func timesG(k int64) *toycurve.Point { return times(k, toycurve.Generator()) }

func samePoint(p, q *toycurve.Point) bool { return p == q || p != nil && q != nil && *p == *q }

func hash(numbers ...int64) [32]byte {
	items := make([][]byte, 0, 2*len(numbers))
	for _, number := range numbers {
		items = append(items, transcript.Int(int(number>>32)), transcript.Int(int(int32(number))))
	}
	return transcript.Sum("tutti/lab/weakened", items...)
}
