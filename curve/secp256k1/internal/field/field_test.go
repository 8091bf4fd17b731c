package field

import (
	"math/big"
	"slices"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1/internal/curvetest"
	"github.com/tutti/tutti/internal/base/sweep"
)

func fromBig(x *big.Int) Element { return FromInt(curvetest.Int(x)) }

func modP(x *big.Int) *big.Int { return curvetest.Mod(x, curvetest.P) }

// samples includes representatives that are not canonical.
func samples(random int) []Element {
	elements := slices.Concat(representatives(0), representatives(1))
	for _, edge := range curvetest.Edges(curvetest.P) {
		elements = append(elements, fromBig(edge))
	}
	r := curvetest.NewRand()
	for range random {
		elements = append(elements, extremeElement(r), fromBig(curvetest.Uniform(r)))
	}
	return elements
}

func expect(t *testing.T, name string, got *Element, want *big.Int, inputs ...Element) {
	if !got.withinBounds() || modP(got.integer()).Cmp(modP(want)) != 0 {
		t.Fatalf("%s%x = %x, want %x", name, inputs, *got, modP(want))
	}
}

func TestBinaryOperations(t *testing.T) {
	operations := []struct {
		name      string
		run       func(z, x, y *Element)
		reference func(z, x, y *big.Int) *big.Int
	}{
		{"Add", (*Element).Add, (*big.Int).Add},
		{"Sub", (*Element).Sub, (*big.Int).Sub},
		{"Mul", (*Element).Mul, (*big.Int).Mul},
	}
	elements := samples(sweep.Size(10, 40))
	curvetest.EachBackend(t, func(t *testing.T) {
		for _, op := range operations {
			for _, x := range elements {
				for _, y := range elements {
					var z Element
					op.run(&z, &x, &y)
					expect(t, op.name, &z, op.reference(new(big.Int), x.integer(), y.integer()), x, y)
					left, right := x, y
					op.run(&left, &left, &y)
					op.run(&right, &x, &right)
					if left != z || right != z {
						t.Fatalf("%s(%x, %x) changes when aliased", op.name, x, y)
					}
				}
			}
		}
	})
}

func TestUnaryOperations(t *testing.T) {
	inverse := func(x *big.Int) *big.Int {
		if modP(x).Sign() == 0 {
			return x
		}
		return x.ModInverse(x, curvetest.P)
	}
	half := inverse(big.NewInt(2))
	operations := []struct {
		name      string
		run       func(z, x *Element)
		reference func(x *big.Int) *big.Int
	}{
		{"Square", (*Element).Square, func(x *big.Int) *big.Int { return x.Mul(x, x) }},
		{"Half", (*Element).Half, func(x *big.Int) *big.Int { return x.Mul(x, half) }},
		{"Neg", (*Element).Neg, func(x *big.Int) *big.Int { return x.Neg(x) }},
		{"CondNeg0", func(z, x *Element) { z.CondNeg(x, 0) }, modP},
		{"CondNeg1", func(z, x *Element) { z.CondNeg(x, 1) }, func(x *big.Int) *big.Int { return x.Neg(x) }},
		{"Invert", (*Element).Invert, inverse},
		{"VarTimeInvert", (*Element).VarTimeInvert, inverse},
	}
	elements := samples(sweep.Size(100, 1000))
	curvetest.EachBackend(t, func(t *testing.T) {
		for _, op := range operations {
			for _, x := range elements {
				z, aliased := Element{}, x
				op.run(&z, &x)
				op.run(&aliased, &aliased)
				want := op.reference(x.integer())
				expect(t, op.name, &z, want, x)
				expect(t, op.name+" aliased", &aliased, want, x)
			}
		}
	})
}

// Random products overflow the second fold of a reduction about once in 2^190.
// Those that are congruent to a small number do so regularly.
func TestProductsWithSmallResidues(t *testing.T) {
	curvetest.EachBackend(t, func(t *testing.T) {
		r := curvetest.NewRand()
		for range sweep.Size(300, 3000) {
			residue := new(big.Int).Rsh(curvetest.Extreme(r), 186+r.UintN(70))
			x := modP(curvetest.Uniform(r))
			y := modP(new(big.Int).Mul(residue, new(big.Int).ModInverse(x, curvetest.P)))
			a, b := fromBig(x), fromBig(y)
			var z Element
			z.Mul(&a, &b)
			expect(t, "Mul", &z, residue, a, b)
			if root := new(big.Int).ModSqrt(residue, curvetest.P); root != nil {
				a = fromBig(root)
				z.Square(&a)
				expect(t, "Square", &z, residue, a)
			}
		}
	})
}

func TestEncodingAndPredicates(t *testing.T) {
	for _, x := range samples(1000) {
		want := modP(x.integer())
		isZero := want.Sign() == 0
		if x.Bytes() != curvetest.Bytes(want) || x.IsOdd() != uint64(want.Bit(0)) ||
			(x.IsZero() == 1) != isZero || x.VarTimeIsZero() != isZero {
			t.Fatalf("%x is misread", x)
		}
	}
	for _, edge := range curvetest.Edges(curvetest.P) {
		var z Element
		encoded := curvetest.Bytes(edge)
		if z.SetBytes(&encoded) != (edge.Cmp(curvetest.P) < 0) {
			t.Errorf("SetBytes(%x) misjudges the range", edge)
		}
		expect(t, "SetBytes", &z, edge)
	}
}

func TestEqualSeesThroughRepresentatives(t *testing.T) {
	elements := samples(10)
	for _, x := range elements {
		for _, y := range elements {
			want := modP(x.integer()).Cmp(modP(y.integer())) == 0
			if (x.Equal(&y) == 1) != want || x.VarTimeEqual(&y) != want {
				t.Fatalf("%x and %x: want equal = %v", x, y, want)
			}
		}
	}
}

func TestSqrt(t *testing.T) {
	exponent := new(big.Int).Add(curvetest.P, big.NewInt(1))
	exponent.Rsh(exponent, 2)
	elements := samples(50)
	curvetest.EachBackend(t, func(t *testing.T) {
		for lanes := 1; lanes <= Lanes; lanes++ {
			for inputs := range slices.Chunk(elements, lanes) {
				roots := slices.Clone(inputs)
				isSquare := Sqrt(roots)
				for i, x := range inputs {
					expect(t, "Sqrt", &roots[i], new(big.Int).Exp(x.integer(), exponent, curvetest.P), x)
					if want := big.Jacobi(x.integer(), curvetest.P) >= 0; (isSquare[i] == 1) != want {
						t.Fatalf("%x: want square = %v", x, want)
					}
				}
			}
		}
	})
}

func TestSqrtRatio(t *testing.T) {
	numerators := samples(50)
	denominators := slices.DeleteFunc(samples(100), func(v Element) bool { return v.IsZero() == 1 })
	slices.Reverse(denominators)
	curvetest.EachBackend(t, func(t *testing.T) {
		for lanes := 1; lanes <= Lanes; lanes++ {
			for start := 0; start+lanes <= len(numerators); start += lanes {
				u, v := numerators[start:][:lanes], denominators[start:][:lanes]
				roots := slices.Clone(u)
				isSquare := SqrtRatio(roots, v)
				for i := range roots {
					want := new(big.Int).ModInverse(v[i].integer(), curvetest.P)
					square := big.Jacobi(want.Mul(want, u[i].integer()), curvetest.P) >= 0
					if (isSquare[i] == 1) != square {
						t.Fatalf("%x / %x: want square = %v", u[i], v[i], square)
					}
					if !square {
						want.Neg(want)
					}
					roots[i].Square(&roots[i])
					expect(t, "SqrtRatio squared", &roots[i], want, u[i], v[i])
				}
			}
		}
	})
}

func TestSetUniformBytes(t *testing.T) {
	edges := curvetest.Edges(curvetest.P)
	for _, high := range edges {
		for _, low := range edges {
			want := new(big.Int).Lsh(curvetest.Mod(high, curvetest.Power(128)), 256)
			var z Element
			z.SetUniformBytes((*[48]byte)(want.Add(want, low).FillBytes(make([]byte, 48))))
			expect(t, "SetUniformBytes", &z, want)
		}
	}
}
