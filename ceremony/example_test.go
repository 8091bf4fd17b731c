package ceremony_test

import (
	"crypto/rand"
	"fmt"

	"github.com/tutti/tutti/ceremony"
)

// Package scheme/musig2/rounds has an example of whole runs.
func ExampleChannel() {
	var seed [32]byte
	rand.Read(seed[:])
	alice := ceremony.NewIdentity(seed)
	channel := ceremony.NewChannel([]byte(rand.Text()))

	envelope := channel.Seal(alice, "greeting", nil, []byte("hello"))
	letter, _ := channel.Open(envelope)
	fmt.Printf("%s, from alice: %v\n", letter.Body, letter.From == alice.ID())

	envelope[len(envelope)-1] ^= 1
	_, err := channel.Open(envelope)
	fmt.Println(err)
	// Output:
	// hello, from alice: true
	// not an authentic envelope of this channel
}
