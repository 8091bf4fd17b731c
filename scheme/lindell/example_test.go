package lindell_test

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/lindell"
	"github.com/tutti/tutti/scheme/safeprime"
	"github.com/tutti/tutti/share"
	"github.com/tutti/tutti/signature/ecdsa"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// search takes some seconds for each prime, so the tests put known ones in its place.
var search = safeprime.Search

// Two holders set up and sign.
func Example() {
	// A dealer keeps this short. With share.Keygen, nobody ever holds the key.
	secret := sha256.Sum256([]byte(rand.Text()))
	shares := must(share.Deal(rand.Reader, must(share.FromSecret(curve.Secp256k1, secret[:], [32]byte{})), 2, 2))

	var setups [2]*lindell.Setup
	for holder, own := range shares {
		setups[holder] = lindell.NewSetup(own, must(search(context.Background(), lindell.PrimesFor(holder), nil)))
	}
	if err := ceremony.Rehearse(setups[0], setups[1]); err != nil {
		panic(err)
	}

	digest := sha256.Sum256([]byte("release 1.0"))
	signing := setups[0].Signer(nil).NewSigning(nil, digest)
	if err := ceremony.Rehearse(signing, setups[1].Signer(nil).NewSigning(nil, digest)); err != nil {
		panic(err)
	}
	fmt.Println(ecdsa.Verify(curve.Secp256k1, signing.PublicKey(), digest, ecdsa.Signature(signing.Signature())))
	// Output: <nil>
}
