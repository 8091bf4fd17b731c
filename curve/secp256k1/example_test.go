package secp256k1_test

import (
	"crypto/rand"
	"fmt"
	"log"

	"github.com/tutti/tutti/curve/secp256k1"
)

// Two people reach the same point from their own secret and the other's public key.
func Example() {
	var secrets [2]secp256k1.Scalar
	var sent [2][33]byte
	for i := range secrets {
		var err error
		if secrets[i], err = secp256k1.RandomScalar(rand.Reader); err != nil {
			log.Fatal(err)
		}
		var public secp256k1.Point
		sent[i] = new(secp256k1.Affine).SetPoint(public.ScalarBaseMult(&secrets[i])).Compressed()
	}

	var shared [2]secp256k1.Point
	for i := range shared {
		var received secp256k1.Affine
		if err := received.SetCompressed(sent[1-i][:]); err != nil {
			log.Fatal(err)
		}
		shared[i].SetAffine(&received).ScalarMult(&secrets[i], &shared[i])
	}
	fmt.Println(shared[0].Equal(&shared[1]))
	// Output: true
}

func ExamplePoint_VarTimeMultiScalarMult() {
	g := secp256k1.Generator()
	var minusG secp256k1.Affine
	minusG.Neg(&g)
	ks := make([]secp256k1.Scalar, 2)
	ks[0].SetUint64(3)
	ks[1].SetUint64(2)

	var sum secp256k1.Point
	sum.VarTimeMultiScalarMult(nil, ks, []secp256k1.Affine{g, minusG})
	fmt.Println(sum.EqualAffine(&g))
	// Output: true
}
