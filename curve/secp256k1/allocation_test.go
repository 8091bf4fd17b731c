//go:build !race

// The race detector makes pools drop their contents.

package secp256k1

import (
	"testing"

	"github.com/tutti/tutti/curve/secp256k1/internal/curvetest"
)

func TestHotPathsAllocateNothing(t *testing.T) {
	// Arguments that escaped would go unnoticed on the heap already.
	operations := append(hotOperations(), operation{"arguments on the stack", func(int) {
		var (
			k          [2]Scalar
			p          [2]Point
			a          [2]Affine
			compressed [2][33]byte
			errs       [2]error
		)
		k[0].SetUint64(3).Invert(&k[0])
		p[0].ScalarBaseMult(&k[0]).ScalarMult(&k[0], &p[0])
		Normalize(a[:], p[:])
		compressed[0] = a[0].Compressed()
		Decompress(a[:], compressed[:], errs[:])
		p[1].VarTimeMultiScalarMult(&k[0], k[:], a[:])
	}})
	curvetest.EachBackend(t, func(t *testing.T) {
		for _, op := range operations {
			// The mean is rounded down, which forgives building a table once.
			if allocations := testing.AllocsPerRun(10, func() { op.run(0) }); allocations != 0 {
				t.Errorf("%s makes %v allocations", op.name, allocations)
			}
		}
	})
}
