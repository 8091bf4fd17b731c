//go:build !(limb29 || wasm || 386 || arm || mips || mipsle)

package field

import (
	"math/big"
	"math/rand/v2"

	"github.com/tutti/tutti/curve/internal/u256"
	"github.com/tutti/tutti/curve/secp256k1/internal/curvetest"
)

// integer reads the limbs without reducing them.
func (z *Element) integer() *big.Int { return curvetest.Big(u256.Int{z.l0, z.l1, z.l2, z.l3}) }

func (z *Element) withinBounds() bool { return true } // every bit pattern is allowed

func extremeElement(r *rand.Rand) Element { return fromBig(curvetest.Extreme(r)) }

// representatives returns every way to store a small residue.
func representatives(small int64) []Element {
	x := big.NewInt(small)
	return []Element{fromBig(x), fromBig(new(big.Int).Add(x, curvetest.P))}
}
