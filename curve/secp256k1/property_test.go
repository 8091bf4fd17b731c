package secp256k1

import (
	"math/rand"
	"testing"
	"testing/quick"

	"github.com/tutti/tutti/curve/secp256k1/internal/curvetest"
)

func TestAlgebraicProperties(t *testing.T) {
	properties := map[string]func(a, b, c *Scalar) bool{
		"multiplication distributes": func(a, b, c *Scalar) bool {
			var p, left, right, term Point
			p.ScalarBaseMult(c)
			left.ScalarMult(new(Scalar).Add(a, b), &p)
			return left.Equal(right.ScalarMult(a, &p).Add(&right, term.ScalarMult(b, &p)))
		},
		"an inverse undoes a multiplication": func(a, b, _ *Scalar) bool {
			var p, q Point
			q.ScalarMult(a, p.ScalarBaseMult(b)).ScalarMult(new(Scalar).Invert(a), &q)
			return q.Equal(&p)
		},
		"variable time agrees with constant time": func(a, b, c *Scalar) bool {
			var p, got, want Point
			got.VarTimeDoubleScalarBaseMult(a, b, new(Affine).SetPoint(p.ScalarBaseMult(c)))
			return got.Equal(want.ScalarBaseMult(a).Add(&want, p.ScalarMult(b, &p)))
		},
		"a point survives encoding": func(a, _, _ *Scalar) bool {
			var p Point
			var decoded Affine
			encoded := new(Affine).SetPoint(p.ScalarBaseMult(a)).Compressed()
			return decoded.SetCompressed(encoded[:]) == nil && p.EqualAffine(&decoded)
		},
	}
	curvetest.EachBackend(t, func(t *testing.T) {
		for name, property := range properties {
			fromBytes := func(a, b, c [32]byte) bool {
				return property(new(Scalar).SetReducedBytes(&a), new(Scalar).SetReducedBytes(&b), new(Scalar).SetReducedBytes(&c))
			}
			if err := quick.Check(fromBytes, &quick.Config{Rand: rand.New(rand.NewSource(1))}); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}
