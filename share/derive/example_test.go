package derive_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/curve/k256"
	"github.com/tutti/tutti/share/derive"
)

func ExampleChild() {
	g := k256.Group{}
	groupKey := g.BaseMul(g.NewScalar(42))
	chainCode := derive.MuSig2ChainCode() // a threshold key has one of its own

	path, err := derive.ParsePath("0/7")
	if err != nil {
		log.Fatal(err)
	}
	child, tweak, err := derive.Child(curve.Secp256k1, groupKey.Bytes(), chainCode, path)
	if err != nil {
		log.Fatal(err)
	}
	shift := g.BaseMul(g.ReduceScalar(tweak.Bytes()))
	fmt.Println(path, "is the key plus the tweak:", bytes.Equal(child, groupKey.Add(shift).Bytes()))

	_, err = derive.ParsePath("m/44'/0")
	fmt.Println(err)
	// Output:
	// m/0/7 is the key plus the tweak: true
	// step 1 of the path, "44'": a hardened step needs the whole secret key, which no member has
}
