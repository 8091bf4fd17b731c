package ed448

import (
	"bytes"
	"errors"
	"testing"

	"github.com/tutti/tutti/curve"
)

func TestEveryTorsionComponentIsRefused(t *testing.T) {
	const cofactor = 4
	var g Group
	generator, err := parseOnCurve(make([]byte, pointSize)) // y = 0
	if err != nil {
		t.Fatal(err)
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
	prime, strayBit := append(bytes.Repeat([]byte{0xff}, pointSize-1), 0), Group{}.Generator().Bytes()
	prime[28] = 0xfe
	strayBit[pointSize-1] |= 1
	inputs = append(inputs, prime, strayBit)
	for _, b := range inputs {
		_, strict := curve.ParsePointOrIdentity(Group{}, b)
		if _, lenient := (Group{}).ParseTimesCofactor(b); !errors.Is(strict, curve.ErrPoint) || !errors.Is(lenient, curve.ErrPoint) {
			t.Errorf("%x: %v and %v", b, strict, lenient)
		}
	}
}
