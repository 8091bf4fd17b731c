package vole

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
)

func toBig(x element) *big.Int {
	var b [scalarSize]byte
	x.store(b[:])
	return new(big.Int).SetBytes(b[:])
}

// awkward returns 256 bits whose words mostly lie where carries start and stop.
func awkward(r *rand.Rand, order element) element {
	word := func(near uint64) uint64 {
		words := [...]uint64{0, 0, 1, 1 << 63, near, near, near - 1, near + 1, r.Uint64(), r.Uint64()}
		return words[r.IntN(len(words))] ^ -r.Uint64N(2)
	}
	return element{word(order.w0), word(order.w1), word(order.w2), word(order.w3)}
}

func TestFieldsAgreeWithMathBig(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 2))
	for _, f := range fields {
		q := toBig(f.order)
		m := model{q: q}
		same := func(what string, got element, want *big.Int, dividedBits uint) {
			scale := new(big.Int).ModInverse(power(dividedBits), q)
			if want.Mul(want, scale).Mod(want, q); toBig(got).Cmp(want) != 0 {
				t.Fatalf("%s modulo %x: got %x, want %x", what, q, toBig(got), want)
			}
		}
		var total sum
		wantTotal := new(big.Int)
		for range sweep.Size(1000, 10000) {
			var x [4]element
			var n [4]*big.Int
			for i := range x {
				n[i] = new(big.Int).Mod(toBig(awkward(r, f.order)), q)
				x[i] = load(encode(n[i]))
			}
			same("add", f.add(x[0], x[1]), new(big.Int).Add(n[0], n[1]), 0)
			same("sub", f.sub(x[0], x[1]), new(big.Int).Sub(n[0], n[1]), 0)
			same("dot", f.dot((*[2]element)(x[:2]), (*[2]element)(x[2:])), m.dot(n[:2], n[2:]), 256)

			high, low := awkward(r, f.order), awkward(r, f.order)
			b := encode(toBig(high), toBig(low))
			same("sample", f.sample(b), new(big.Int).SetBytes(b[:sampleSize]), 128)
			if f.canonical(b) != (toBig(high).Cmp(q) < 0 && toBig(low).Cmp(q) < 0) {
				t.Fatalf("canonical is wrong about %x modulo %x", b, q)
			}

			if r.IntN(8) == 0 {
				total, wantTotal = sum{}, new(big.Int)
			}
			total.addProduct(&high, &low)
			total.add(low)
			wantTotal.Add(wantTotal, new(big.Int).Mul(toBig(high), toBig(low))).Add(wantTotal, toBig(low))
			got := new(big.Int).SetBytes(encode(new(big.Int).SetUint64(total.top), toBig(total.high), toBig(total.low)))
			if got.Cmp(wantTotal) != 0 {
				t.Fatalf("sum: got %x, want %x", got, wantTotal)
			}
		}
	}
}

// These low words make the Montgomery quotient as large as it gets, which random
// ones never do.
func TestSamplesThatPassTwiceTheOrder(t *testing.T) {
	for _, f := range fields {
		q := toBig(f.order)
		b := append(bytes.Repeat([]byte{0xff}, scalarSize), encode(q)[16:]...)
		want := new(big.Int).ModInverse(power(128), q)
		want.Mul(want, new(big.Int).SetBytes(b)).Mod(want, q)
		for _, got := range []element{f.sample(b), f.sampleGeneric(b)} {
			if toBig(got).Cmp(want) != 0 {
				t.Errorf("modulo %x: got %x, want %x", q, toBig(got), want)
			}
		}
	}
}
