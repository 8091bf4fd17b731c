//go:build !purego && !limb29

package group

import (
	"slices"
	"testing"

	"github.com/tutti/tutti/curve/secp256k1/internal/backend"
	"github.com/tutti/tutti/curve/secp256k1/internal/curvetest"
	"github.com/tutti/tutti/curve/secp256k1/internal/field"
)

// The formulas are polynomials, so the twins must agree off the curve as well.
// That lets every coordinate be an extreme value.
func TestAssemblyMatchesItsTwin(t *testing.T) {
	if !backend.UseAssembly {
		t.Skip("this processor cannot run the assembly")
	}
	defer func() { backend.UseAssembly = true }()

	r, edges := curvetest.NewRand(), curvetest.Edges(curvetest.P)
	for range 30000 {
		var in [8]field.Element
		for i := range in {
			in[i] = field.FromInt(curvetest.Int(edges[r.IntN(len(edges))]))
			if r.IntN(3) == 0 {
				in[i] = field.FromInt(curvetest.Int(curvetest.Extreme(r)))
			}
		}
		backend.UseAssembly = true
		got := runEveryKernel(in)
		backend.UseAssembly = false
		for i, want := range runEveryKernel(in) {
			if got[i].Bytes() != want.Bytes() {
				t.Fatalf("output %d for %x: got %x, want %x", i, in, got[i], want)
			}
		}
	}
}

func runEveryKernel(in [8]field.Element) (out []field.Element) {
	start, z := Jacobian{in[0], in[1], in[2]}, in[7]
	a, b := Affine{in[3], in[4]}, Affine{in[5], in[6]}

	p := slices.Repeat([]Jacobian{start}, 5)
	double(&p[0], &Jacobian{a.X, a.Y, z})
	double(&p[1], &p[1])
	addMixed(&p[2], &a, &p[2].Z, 0)
	addMixed(&p[3], &a, &p[3].Z, 1)
	addMixed(&p[4], &a, &z, 1)
	for _, point := range p {
		out = append(out, point.X, point.Y, point.Z)
	}

	q := []Affine{a, a, a, a, a, b, {in[0], in[1]}, {in[2], in[7]}}
	var ratio field.Element
	addCoZ(&q[0], &q[1], &b, &ratio)
	scale(&q[2], &b, &z)
	scale(&q[3], &q[3], &z)
	sums := []pendingSum{{to: 4, from: 5}, {to: 7, from: 6}}
	gatherChords(q, sums, &z)
	out = append(out, ratio, z)
	finishSums(q, sums, &z)
	for _, point := range q {
		out = append(out, point.X, point.Y)
	}
	return append(out, z)
}
