//go:build !purego

package bignum

import (
	"slices"
	"testing"

	"github.com/tutti/tutti/internal/base/sweep"
)

func TestAssemblyAgreesWithItsTwins(t *testing.T) {
	if !useAssembly {
		t.Skip("this processor cannot run the assembly")
	}
	defer func() { useAssembly = true }()
	s := newSource()
	for range sweep.Size(300, 3000) {
		n, entries := blockLimbs*(1+s.IntN(13)), 1+s.IntN(9)
		x, y, m, table, index := s.nat(n).limbs, s.nat(n).limbs, s.nat(n).limbs, s.nat(entries*n).limbs, s.Uint64N(uint64(entries))
		m[0] |= 1
		// Outputs start dirty, and the limbs around them show a stray write.
		dirty := s.nat(3*n + 3).limbs
		for name, kernel := range map[string]func(z, product []uint64){
			"multiply":    func(_, product []uint64) { multiply(product, x, y) },
			"square":      func(_, product []uint64) { square(product, x) },
			"lookUp":      func(z, _ []uint64) { lookUp(z, table, index) },
			"addProduct":  func(z, out []uint64) { out[0] = addProduct(z, x, y[0]) },
			"addIf":       func(z, out []uint64) { out[0] = addIf(Choice(index%2), z, x) },
			"weightedSum": func(_, out []uint64) { out[0], out[1] = weightedSum(x, y) },
			"reduce": func(z, product []uint64) {
				reduce(z, product, m, -invertLimb(m[0]))
				clear(product)
			},
		} {
			var memory [2][]uint64
			for i := range memory {
				useAssembly, memory[i] = i == 0, slices.Clone(dirty)
				kernel(memory[i][1:][:n], memory[i][n+2:][:2*n])
			}
			if !slices.Equal(memory[0], memory[1]) {
				t.Fatalf("%s differs at %d limbs:\n%x\n%x", name, n, memory[0], memory[1])
			}
		}
	}
}
