package schnorr2018_test

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"log"

	"github.com/tutti/tutti/signature/schnorr2018"
)

func throwawayKey() *schnorr2018.PrivateKey {
	key, err := schnorr2018.GenerateKey(rand.Reader)
	if err != nil {
		log.Fatal(err)
	}
	return key
}

func Example() {
	key, message := throwawayKey(), sha256.Sum256([]byte("hello"))
	signature, err := key.Sign(message[:])
	if err != nil {
		log.Fatal(err)
	}
	public := key.Public().Bytes()
	fmt.Println(schnorr2018.Verify(public[:], message[:], signature[:]))
	fmt.Println("invalid:", schnorr2018.VerifyBatch([]schnorr2018.Entry{
		{PublicKey: public[:], Message: message[:], Signature: signature[:]},
		{PublicKey: public[:], Message: make([]byte, 32), Signature: signature[:]},
	}, 0))
	// Output:
	// <nil>
	// invalid: [1]
}

func ExampleNonInteractiveMuSig() {
	keys := []*schnorr2018.PrivateKey{throwawayKey(), throwawayKey()}
	message := sha256.Sum256([]byte("hello"))
	signature, groupKey, err := schnorr2018.NonInteractiveMuSig(keys, message[:])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("valid:", groupKey.Verify(message[:], signature[:]) == nil)
	// Output: valid: true
}
