package foreign_test

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"log"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/share/foreign"
)

func ExampleParseKey() {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		log.Fatal(err)
	}
	whole, hasChainCode, err := foreign.ParseKey(curve.Ed25519, fmt.Appendf(nil, "%x\n", private.Seed()), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("same key:", bytes.Equal(whole.Public().Key(), public), "chain code:", hasChainCode)

	// An export names its curve and keeps its chain code.
	text, err := foreign.Format(whole)
	if err != nil {
		panic(err)
	}
	again, hasChainCode, err := foreign.ParseKey("", text, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("same key:", bytes.Equal(again.Public().Key(), public), "chain code:", hasChainCode)
	// Output:
	// same key: true chain code: false
	// same key: true chain code: true
}
