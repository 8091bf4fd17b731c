package frost_test

import (
	"crypto/rand"
	"errors"
	"fmt"

	"crypto/ed25519"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/scheme/frost"
	"github.com/tutti/tutti/share"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Two of three holders make an ordinary Ed25519 signature.
func Example() {
	suite := frost.Ed25519()
	// A dealer keeps this short. With share.Keygen, nobody ever holds the key.
	secret := must(curve.RandomScalar(suite.Group(), rand.Reader))
	shares := must(share.Deal(rand.Reader, must(share.FromSecret(curve.Ed25519, secret.Bytes(), [32]byte{})), 3, 2))
	alice, carol := must(suite.NewSigner(shares[0])), must(suite.NewSigner(shares[2]))

	// The first round can come long before the message.
	aliceNonce, aliceCommitment, err := alice.Commit(rand.Reader, nil)
	if err != nil {
		panic(err)
	}
	carolNonce, carolCommitment, err := carol.Commit(rand.Reader, nil)
	if err != nil {
		panic(err)
	}

	message := []byte("release 1.0")
	quorum := must(suite.NewQuorum(shares[0].Public(), []int{0, 2}))
	session := must(quorum.NewSession([][]byte{aliceCommitment, carolCommitment}, message))
	fromAlice, fromCarol := must(session.Sign(aliceNonce, alice)), must(session.Sign(carolNonce, carol))

	signature := must(session.Aggregate([][]byte{fromAlice, fromCarol}))
	fmt.Println(ed25519.Verify(quorum.PublicKey(), message, signature))

	_, err = session.Aggregate([][]byte{fromAlice, fromAlice})
	fault, _ := errors.AsType[*frost.ContributionError](err)
	fmt.Println("bad share at place", fault.Signers)
	// Output:
	// true
	// bad share at place [1]
}
