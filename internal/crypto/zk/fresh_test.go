package zk

import (
	"testing"

	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/internal/base/hedge"
	"github.com/tutti/tutti/internal/sim/adversary"
)

func TestTwoProofsOfOneStatementShareNothing(t *testing.T) {
	logarithm, y, b := logarithmOf(secp, stream("logarithm"))
	// With this base, one nonce used for both secrets shows as one point.
	logarithm.H, logarithm.Y = secp.Generator(), secp.BaseMul(y)
	knowledge := Knowledge[k256.Point, k256.Scalar]{secp, logarithm.Y}
	affine, w := affineOf(secp, stream("affine"))
	for name, prove := range map[string]func(*hedge.Stream) any{
		"logarithm": func(random *hedge.Stream) any { return logarithm.Prove(here, y, b, random) },
		"knowledge": func(random *hedge.Stream) any { return knowledge.Prove(here, y, random) },
		"affine":    func(random *hedge.Stream) any { return affine.Prove(here, bob.pedersen, w, random) },
	} {
		wantAccepted(t, name, adversary.Fresh{}.Add("proofs", prove(stream("first")), prove(stream("second"))))
	}
}
