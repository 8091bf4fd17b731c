package cggmp_test

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/cggmp"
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

func rehearse(first, second ceremony.Protocol) {
	if err := ceremony.Rehearse(first, second); err != nil {
		panic(err)
	}
}

// search takes some seconds for each prime, so the tests put known ones in its place.
var search = safeprime.Search

// Two holders set up, presign, and later sign in one round.
func Example() {
	// A dealer keeps this short. With share.Keygen, nobody ever holds the key.
	secret := sha256.Sum256([]byte(rand.Text()))
	shares := must(share.Deal(rand.Reader, must(share.FromSecret(curve.Secp256k1, secret[:], [32]byte{})), 2, 2))

	var setups [2]*cggmp.Setup
	for holder, own := range shares {
		setups[holder] = cggmp.NewSetup(own, must(search(context.Background(), cggmp.PrimesPerHolder, nil)))
	}
	rehearse(setups[0], setups[1])
	alice, bob, quorum := setups[0].Signer(), setups[1].Signer(), []int{0, 1}

	hers, his := alice.NewPresigning(quorum, nil), bob.NewPresigning(quorum, nil)
	rehearse(hers, his)

	message := []byte("release 1.0")
	signing := alice.NewCompletion(hers.Presignature(), quorum, nil, ecdsa.SHA256, message)
	rehearse(signing, bob.NewCompletion(his.Presignature(), quorum, nil, ecdsa.SHA256, message))
	fmt.Println(ecdsa.Verify(curve.Secp256k1, signing.PublicKey(), sha256.Sum256(message), ecdsa.Signature(signing.Signature())))
	// Output: <nil>
}
