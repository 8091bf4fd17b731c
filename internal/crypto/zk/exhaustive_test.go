package zk

import (
	"errors"
	"testing"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/testkit/tinygroup"
)

// These tests try every proof on a group of 13 elements. The challenge is the
// test's choice, so that they can say exactly which ones pass.

type fixedChallenge struct {
	tinygroup.Group
	e tinygroup.Scalar
}

func (g fixedChallenge) ReduceScalar([]byte) tinygroup.Scalar { return g.e }

func TestEveryProofOfKnowledge(t *testing.T) {
	for tuple := range tinygroup.Tuples(4) {
		x, a, z, g := tuple[0], tuple[1], tuple[2], fixedChallenge{e: tuple[3]}
		var want error
		if a == 0 {
			want = curve.ErrIdentity
		} else if z != tinygroup.Mod(int(a)+int(g.e)*int(x)) {
			want = ErrEquation
		}
		s := Knowledge[tinygroup.Point, tinygroup.Scalar]{Group: g, X: g.BaseMul(x)}
		if err := s.Verify(Context{}, KnowledgeProof{A: g.BaseMul(a).Bytes(), Z: z.Bytes()}); !errors.Is(err, want) {
			t.Fatalf("%v: got %v, want %v", tuple, err, want)
		}
	}
}

// For one first move, a true statement has one answer to every challenge. A false
// one has none, but for the challenge zero, which that first move was made for.
func TestEveryAnswerForEveryMultiple(t *testing.T) {
	const key, base, value, blind, alpha, mask = 2, 3, 4, 5, 6, 7
	for tuple := range tinygroup.Tuples(4) {
		claimed, z, u, g := tuple[0], tuple[1], tuple[2], fixedChallenge{e: tuple[3]}
		point := func(logarithm int) tinygroup.Point { return g.BaseMul(tinygroup.Mod(logarithm)) }
		s := Logarithm[tinygroup.Point, tinygroup.Scalar]{
			Group: g, ElGamal: ElGamal[tinygroup.Point]{Key: point(key), B: point(blind), X: point(value + blind*key)},
			H: point(base), Y: point(base * int(claimed)),
		}
		first := logarithmFirst{A: point(alpha).Bytes(), N: point(mask + alpha*key).Bytes(), B: point(base * mask).Bytes()}
		want := ErrEquation
		if e := int(g.e); (claimed == value || e == 0) && z == tinygroup.Mod(alpha+e*blind) && u == tinygroup.Mod(mask+e*value) {
			want = nil
		}
		if err := s.Verify(Context{}, LogarithmProof{First: first, Z: z.Bytes(), U: u.Bytes()}); !errors.Is(err, want) {
			t.Fatalf("%v: got %v, want %v", tuple, err, want)
		}
	}
}
