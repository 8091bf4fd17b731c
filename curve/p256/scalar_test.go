package p256

import (
	"crypto/elliptic"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tutti/tutti/curve/internal/u256"
	"github.com/tutti/tutti/internal/base/sweep"
)

var (
	bigOrder = elliptic.P256().Params().N
	bigRadix = new(big.Int).Lsh(big.NewInt(1), 256)
)

func toBig(x u256.Int) *big.Int {
	b := x.Bytes()
	return new(big.Int).SetBytes(b[:])
}

// awkward returns 256 bits whose words mostly lie where carries start and stop.
func awkward(r *rand.Rand) (x u256.Int) {
	for i := range x {
		words := [...]uint64{0, 0, 1, 1 << 32, 1 << 63, order[i], order[i] - 1, order[i] + 1, r.Uint64(), r.Uint64()}
		x[i] = words[r.IntN(len(words))] ^ -r.Uint64N(2)
	}
	return x
}

// draw returns a scalar that is uniform, awkward as an integer, or awkward in
// Montgomery form, and its value.
func draw(r *rand.Rand) (Scalar, *big.Int) {
	n := toBig(awkward(r))
	switch r.IntN(3) {
	case 0:
		n = toBig(u256.Int{r.Uint64(), r.Uint64(), r.Uint64(), r.Uint64()})
	case 1:
		n.Mul(n, new(big.Int).ModInverse(bigRadix, bigOrder))
	}
	return must(Group{}.ParseScalar(n.Mod(n, bigOrder).FillBytes(make([]byte, scalarSize)))), n
}

func TestScalarsAgreeWithMathBig(t *testing.T) {
	r := rand.New(rand.NewPCG(256, 1))
	same := func(what string, got Scalar, want *big.Int) {
		want = new(big.Int).Mod(want, bigOrder)
		if new(big.Int).SetBytes(got.Bytes()).Cmp(want) != 0 || got.v.Less(&order) != 1 || got.IsZero() != (want.Sign() == 0) {
			t.Fatalf("%s: got %x, want %x", what, got.Bytes(), want)
		}
	}
	for range sweep.Size(1000, 10000) {
		a, x := draw(r)
		b, y := draw(r)
		same("parse", a, x)
		same("add", a.Add(b), new(big.Int).Add(x, y))
		same("sub", a.Sub(b), new(big.Int).Sub(x, y))
		same("mul", a.Mul(b), new(big.Int).Mul(x, y))
		same("neg", a.Neg(), new(big.Int).Neg(x))
		inverse := new(big.Int)
		inverse.ModInverse(x, bigOrder) // stays zero if there is none
		same("invert", a.Invert(), inverse)
		if a.Equal(b) != (x.Cmp(y) == 0) || !a.Add(b).Sub(b).Equal(a) {
			t.Fatalf("Equal is wrong about %x and %x", x, y)
		}

		low, high := awkward(r), awkward(r)
		wide := new(big.Int).Lsh(toBig(high), 256)
		wide.Add(wide, toBig(low))
		same("reduce", Group{}.ReduceScalar(wide.Bytes()), wide)
		same("small", Group{}.NewScalar(low[0]), new(big.Int).SetUint64(low[0]))
		encoding := low.Bytes()
		if _, err := (Group{}).ParseScalar(encoding[:]); (err == nil) != (toBig(low).Cmp(bigOrder) < 0) {
			t.Fatalf("parsing %x: %v", encoding, err)
		}
	}
}

func TestScalarsAllocateNothing(t *testing.T) {
	var g Group
	wide := [wideSize]byte{0: 1, 63: 1}
	if n := testing.AllocsPerRun(10, func() {
		a, b := g.ReduceScalar(wide[:]), g.NewScalar(7)
		c, err := g.ParseScalar(a.Add(b).Sub(a).Mul(a).Neg().Invert().Bytes())
		if err != nil || c.Equal(a) {
			t.Error("wrong result")
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkScalar(b *testing.B) {
	s, _ := draw(rand.New(rand.NewPCG(256, 2)))
	wide := append(s.Bytes(), s.Bytes()...)
	for _, operation := range []struct {
		name string
		run  func()
	}{
		{"add", func() { s = s.Add(s) }},
		{"mul", func() { s = s.Mul(s) }},
		{"invert", func() { s = s.Invert() }},
		{"reduce", func() { s = Group{}.ReduceScalar(wide) }},
	} {
		b.Run(operation.name, func(b *testing.B) {
			for b.Loop() {
				operation.run()
			}
		})
	}
}
