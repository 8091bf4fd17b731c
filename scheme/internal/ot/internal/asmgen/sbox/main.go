// Command sbox derives a Boolean circuit for the AES S-box from its definition
// in FIPS 197, and writes it as Go for the kernel package's bitsliced AES.
package main

import (
	"flag"
	"log"
	"math/bits"
	"os"
)

// The S-box inverts in GF(2^8), applies affine, and adds this constant.
const affineConstant = 0x63

func affine(x byte) byte {
	return x ^ bits.RotateLeft8(x, 1) ^ bits.RotateLeft8(x, 2) ^ bits.RotateLeft8(x, 3) ^ bits.RotateLeft8(x, 4)
}

func main() {
	out := flag.String("out", "", "the file to write")
	flag.Parse()

	// Every tower and every embedding gives the S-box. Keep the smallest.
	var best *circuit
	for _, t := range towers() {
		for _, root := range t.rootsOfAESPolynomial() {
			if c := sbox(t, root); best == nil || len(c.gates) < len(best.gates) {
				best = c
			}
		}
	}
	if err := os.WriteFile(*out, best.source(), 0o644); err != nil {
		log.Fatal(err)
	}
}

// sbox inverts in the tower, where root stands for the x of AES's field.
func sbox(t tower, root byte) *circuit {
	var into, back [256]byte
	for x := range 256 {
		into[x] = t.evaluate(uint(x), root)
		back[into[x]] = byte(x)
	}
	c, input := newCircuit()
	inverse := c.invert(t, linear(input, func(x byte) byte { return into[x] }))
	c.finish(linear(inverse, func(x byte) byte { return affine(back[x]) }))
	return c
}
