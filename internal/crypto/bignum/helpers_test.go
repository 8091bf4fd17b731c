package bignum

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

// source draws numbers that lean toward the limbs where carries go wrong.
type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(6, 1))} }

func (s source) nat(limbs int) Nat {
	extremes := []uint64{0, 1, 2, 1<<32 - 1, 1 << 32, 1<<63 - 1, 1 << 63, 1<<63 + 1, 1<<64 - 2, 1<<64 - 1}
	z, style := make([]uint64, limbs), s.IntN(8)
	for i := range z {
		switch {
		case style == 0:
			z[i] = 1<<64 - 1
		case style == 1:
			z[i] = -s.Uint64N(2)
		case style < 5 && s.IntN(5) > 0:
			z[i] = extremes[s.IntN(len(extremes))]
		default:
			z[i] = s.Uint64()
		}
	}
	return Nat{z}
}

func (s source) upTo(limbs int) Nat { return s.nat(s.IntN(limbs + 1)) }

func (s source) modulus(t testing.TB, limbs int) (*Modulus, *big.Int) {
	n := s.nat(limbs)
	n.limbs[limbs-1] = (n.limbs[limbs-1] | 1<<63) >> (s.IntN(2) * s.IntN(63))
	n.limbs[0] |= 1
	return mustModulus(t, toBig(n)), toBig(n)
}

func mustModulus(t testing.TB, n *big.Int) *Modulus {
	t.Helper()
	m, err := NewModulus(fromBig(n))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func toBig(x Nat) *big.Int {
	z := new(big.Int)
	for i := range x.limbs {
		z.Lsh(z, 64).Or(z, new(big.Int).SetUint64(x.limbs[len(x.limbs)-1-i]))
	}
	return z
}

func fromBig(x *big.Int) Nat { return FromBytes(x.Bytes()) }

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func expect(t *testing.T, operation string, got Nat, want *big.Int, limbs int) {
	t.Helper()
	if toBig(got).Cmp(want) != 0 || len(got.limbs) != limbs {
		t.Fatalf("%s = %x in %d limbs, want %x in %d", operation, toBig(got), len(got.limbs), want, limbs)
	}
}
