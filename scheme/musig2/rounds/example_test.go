package rounds_test

import (
	"fmt"
	"log"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/scheme/musig2/rounds"
	"github.com/tutti/tutti/signature/bip340"
)

// Two parties in one process make a key and sign. ceremony.Start runs one party alone.
func Example() {
	alice, bob := rounds.NewKeygen(2), rounds.NewKeygen(2)
	if err := ceremony.Rehearse(alice, bob); err != nil {
		log.Fatal(err)
	}

	message := []byte("hello")
	signing := rounds.NewSigning(alice.Share(), nil, message)
	if err := ceremony.Rehearse(signing, rounds.NewSigning(bob.Share(), nil, message)); err != nil {
		log.Fatal(err)
	}

	key := alice.Share().Key().XOnly()
	fmt.Println("valid:", bip340.Verify(key[:], message, signing.Signature()) == nil)
	// Output: valid: true
}
