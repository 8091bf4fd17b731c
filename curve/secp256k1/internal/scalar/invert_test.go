package scalar

import (
	"math/big"
	"testing"

	"github.com/tutti/tutti/curve/internal/modinv"
	"github.com/tutti/tutti/curve/secp256k1/internal/curvetest"
	"github.com/tutti/tutti/internal/base/sweep"
)

func TestInverses(t *testing.T) {
	r := curvetest.NewRand()
	for _, prime := range []*big.Int{curvetest.P, curvetest.N, big.NewInt(1<<61 - 1), big.NewInt(3)} {
		inputs := curvetest.Edges(prime)
		for bit := range 256 {
			// A small inverse keeps d and e near the ends of their range.
			inputs = append(inputs, curvetest.Power(bit), new(big.Int).ModInverse(curvetest.Power(bit), prime))
		}
		for range sweep.Size(300, 3000) {
			inputs = append(inputs, curvetest.Extreme(r), curvetest.Uniform(r))
		}
		modulus := modinv.NewModulus(curvetest.Int(prime))
		for _, input := range inputs {
			inverse := new(big.Int)
			inverse.ModInverse(input, prime) // stays zero if there is none
			x, want := curvetest.Int(curvetest.Mod(input, prime)), curvetest.Int(inverse)
			if got, varTime := modulus.Invert(&x), modulus.VarTimeInvert(&x); got != want || varTime != want {
				t.Fatalf("1/%x mod %x: got %x and %x, want %x", x, prime, got, varTime, want)
			}
		}
	}
}

func TestSlowInputsAreInverted(t *testing.T) {
	// A beam search over the bits found these, which take 553 and 552 steps.
	for prime, digits := range map[*big.Int]string{
		curvetest.P: "1f08cb44c900be82bdc7f07c288d34ff0f7b7e23f30f102623b6467aa4824f72",
		curvetest.N: "15d308a86e2966cd3a6e5ee84e01cf9c1ecf411ebba419078b18c0d43fdf2aae",
	} {
		input, _ := new(big.Int).SetString(digits, 16)
		modulus, x := modinv.NewModulus(curvetest.Int(prime)), curvetest.Int(input)
		if got, want := modulus.Invert(&x), curvetest.Int(new(big.Int).ModInverse(input, prime)); got != want {
			t.Errorf("1/%x mod %x: got %x, want %x", x, prime, got, want)
		}
	}
}
