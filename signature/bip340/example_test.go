package bip340_test

import (
	"crypto/rand"
	"fmt"
	"log"

	"github.com/tutti/tutti/signature/bip340"
)

func Example() {
	key, err := bip340.GenerateKey(rand.Reader)
	if err != nil {
		log.Fatal(err)
	}
	signature, err := key.Sign(rand.Reader, []byte("pay Ada 5"))
	if err != nil {
		log.Fatal(err)
	}

	public := key.Public().Bytes()
	fmt.Println(bip340.Verify(public[:], []byte("pay Ada 5"), signature[:]) == nil)
	fmt.Println(bip340.Verify(public[:], []byte("pay Ada 500"), signature[:]) == nil)
	// Output:
	// true
	// false
}

func ExampleVerifyBatch() {
	key, err := bip340.GenerateKey(rand.Reader)
	if err != nil {
		log.Fatal(err)
	}
	public := key.Public().Bytes()
	entries := make([]bip340.Entry, 100)
	for i := range entries {
		message := fmt.Appendf(nil, "invoice %d", i)
		signature, err := key.Sign(rand.Reader, message)
		if err != nil {
			log.Fatal(err)
		}
		entries[i] = bip340.Entry{PublicKey: public[:], Message: message, Signature: signature[:]}
	}
	entries[42].Message = []byte("another invoice")

	fmt.Println(bip340.VerifyBatch(entries, 0))
	// Output: [42]
}
