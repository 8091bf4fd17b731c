package ed25519

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tutti/tutti/curve"
)

func TestEveryTorsionComponentIsRefused(t *testing.T) {
	const cofactor = 8
	var g Group
	// A multiple of the order leaves only the torsion of a point on the curve.
	var generator Point
	for y := byte(2); generator.Double().Double().IsIdentity(); y++ {
		if p, err := parseOnCurve(append([]byte{y}, make([]byte, pointSize-1)...)); err == nil {
			generator = p.Mul(g.NewScalar(1).Neg()).Add(p)
		}
	}
	valid, torsion, seen := g.BaseMul(g.NewScalar(99)), generator, map[string]bool{}
	for ; !torsion.IsIdentity() && len(seen) < cofactor; torsion = torsion.Add(generator) {
		seen[string(torsion.Bytes())] = true
		for _, p := range []Point{torsion, valid.Add(torsion)} {
			if _, err := curve.ParsePointOrIdentity(g, p.Bytes()); !errors.Is(err, curve.ErrSubgroup) {
				t.Errorf("%x: %v", p.Bytes(), err)
			}
		}
		if p, err := g.ParseTimesCofactor(valid.Add(torsion).Bytes()); err != nil || !p.Equal(g.BaseMul(g.NewScalar(99*cofactor))) {
			t.Errorf("the cofactor does not clear %x: %v", torsion.Bytes(), err)
		}
	}
	if len(seen) != cofactor-1 {
		t.Errorf("tried %d points of small order", len(seen))
	}
}

func TestNonCanonicalEncodingsAreRefused(t *testing.T) {
	negativeZero := Point{}.Bytes()
	negativeZero[pointSize-1] |= 0x80
	inputs := [][]byte{negativeZero}
	for y := range byte(19) { // p + y
		b := bytes.Repeat([]byte{0xff}, pointSize)
		b[0], b[31] = 0xed+y, 0x7f
		inputs = append(inputs, b)
	}
	for _, b := range inputs {
		_, strict := curve.ParsePointOrIdentity(Group{}, b)
		if _, lenient := (Group{}).ParseTimesCofactor(b); !errors.Is(strict, curve.ErrPoint) || !errors.Is(lenient, curve.ErrPoint) {
			t.Errorf("%x: %v and %v", b, strict, lenient)
		}
	}
}
