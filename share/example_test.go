package share_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/tutti/tutti/share"
)

// A trusted dealer splits a key. Package member runs the protocols that need no dealer.
func Example() {
	whole, err := share.FromSecret("secp256k1", bytes.Repeat([]byte{7}, 32), [32]byte{})
	if err != nil {
		log.Fatal(err)
	}
	shares, err := share.Deal(nil, whole, 3, 2)
	if err != nil {
		log.Fatal(err)
	}

	_, err = share.Combine(shares[:1])
	fmt.Println(err)
	rebuilt, _ := share.Combine(shares[1:])
	fmt.Println("same key:", bytes.Equal(rebuilt.Public().Key(), whole.Public().Key()))
	// Output:
	// too few shares: 1 of the 2 needed
	// same key: true
}
