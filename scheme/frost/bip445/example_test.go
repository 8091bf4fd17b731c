package bip445_test

import (
	"crypto/rand"
	"fmt"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/frost/bip445"
	"github.com/tutti/tutti/scheme/frost/internal/frosttest"
	"github.com/tutti/tutti/signature/bip340"
)

// Two of three holders make a BIP-340 signature. The second keeps no state.
func Example() {
	shares := frosttest.Deal(curve.Secp256k1, 2, 3) // in earnest, from share.Keygen
	alice, bob := must(bip445.NewSigner(shares[0])), must(bip445.NewSigner(shares[1]))
	quorum, message := must(bip445.NewQuorum(shares[0].Public(), []int{0, 1})), []byte("pay Carol")

	nonce, aliceCommitment, err := bip445.Commit(rand.Reader, bip445.NonceInputs{Signer: alice, Message: message})
	if err != nil {
		panic(err)
	}
	bobCommitment, fromBob, err := quorum.SignDeterministic(bob, aliceCommitment, message, nil)
	if err != nil {
		panic(err)
	}
	session := must(quorum.NewSession([][]byte{aliceCommitment, bobCommitment}, message))
	signature := must(session.Aggregate([][]byte{must(session.Sign(nonce, alice)), fromBob}))
	fmt.Println(bip340.Verify(quorum.PublicKey(), message, signature) == nil)
	// Output: true
}

func must[T any](value T, err error) T { return frosttest.Must(value, err) }
