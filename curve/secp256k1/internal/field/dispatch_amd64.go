//go:build !purego && !limb29

package field

import "github.com/tutti/tutti/curve/secp256k1/internal/backend"

//go:generate go run -C ../asmgen . -routines field -out ../field/kernels_amd64.s

//go:noescape
func mulADX(z, x, y *Element)

//go:noescape
func squareADX(z, x *Element)

//go:noescape
func squareTimesADX(z *Element, n int)

//go:noescape
func squareEachTimesADX(first *Element, count, n int)

// Mul sets z = x*y.
func (z *Element) Mul(x, y *Element) {
	if backend.UseAssembly {
		mulADX(z, x, y)
	} else {
		mulGeneric(z, x, y)
	}
}

// Square sets z = x*x.
func (z *Element) Square(x *Element) {
	if backend.UseAssembly {
		squareADX(z, x)
	} else {
		squareGeneric(z, x)
	}
}

func squareTimes(elements []Element, n int) {
	switch {
	case !backend.UseAssembly || len(elements) == 0 || n < 1:
		squareTimesGeneric(elements, n)
	case len(elements) == 1:
		squareTimesADX(&elements[0], n)
	default:
		squareEachTimesADX(&elements[0], len(elements), n)
	}
}
