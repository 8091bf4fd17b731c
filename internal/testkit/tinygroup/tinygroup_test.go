package tinygroup

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tutti/tutti/curve"
)

var g curve.Group[Point, Scalar] = Group{}

func TestTuplesYieldsEachOnce(t *testing.T) {
	seen, count := map[[3]Scalar]bool{}, 0
	for tuple := range Tuples(3) {
		seen[[3]Scalar(tuple)] = true
		count++
	}
	if count != Order*Order*Order || len(seen) != count {
		t.Fatalf("%d tuples, %d of them distinct", count, len(seen))
	}
}

func TestPointsFollowTheirLogarithms(t *testing.T) {
	for pair := range Tuples(2) {
		a, b := int(pair[0]), int(pair[1])
		p, q := g.BaseMul(pair[0]), g.BaseMul(pair[1])
		if p.Add(q) != g.BaseMul(Mod(a+b)) || p.Sub(q) != g.BaseMul(Mod(a-b)) || p.Mul(pair[1]) != g.BaseMul(Mod(a*b)) || p.Equal(q) != (a == b) {
			t.Errorf("%d and %d", a, b)
		}
	}
}

func TestOnlyTheSubgroupParses(t *testing.T) {
	var accepted, want []byte
	for b := range 256 {
		if p, err := curve.ParsePointOrIdentity(g, []byte{byte(b)}); err == nil {
			accepted = append(accepted, p.Bytes()...)
		}
	}
	for k := range Scalar(Order) {
		want = append(want, g.BaseMul(k).Bytes()...)
	}
	if slices.Sort(want); !bytes.Equal(accepted, want) {
		t.Fatalf("got %v, want %v", accepted, want)
	}
}

func TestEveryBatchInversion(t *testing.T) {
	for tuple := range Tuples(3) {
		inverses := slices.Clone(tuple)
		curve.InvertScalars(inverses)
		for i, inverse := range inverses {
			if spoilt := slices.Contains(tuple, 0); spoilt && inverse != 0 || !spoilt && inverse.Mul(tuple[i]) != 1 {
				t.Fatalf("%v gives %v", tuple, inverses)
			}
		}
	}
}
