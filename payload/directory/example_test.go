package directory_test

import (
	"fmt"
	"log"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/directory"
	"github.com/tutti/tutti/payload/ethereum"
)

func ExampleDirectory_Summarize() {
	names := directory.New(
		[]directory.Contact{{Name: "Alice", Address: "0x1111111111111111111111111111111111111111"}},
		directory.Files{Registry: "testdata/registry"}, // it has a descriptor and a token list
	)
	decoded, err := ethereum.Decode(payload.Request{Data: []byte(`{
		"chainId": 1, "nonce": 0, "gas": 60000, "gasPrice": 1, "to": "0x2222222222222222222222222222222222222222",
		"data": "0xa9059cbb0000000000000000000000001111111111111111111111111111111111111111000000000000000000000000000000000000000000000000000000003cd14e30"
	}`)}, nil)
	if err != nil {
		log.Fatal(err)
	}
	summary := names.Summarize(ethereum.Purpose, decoded)
	fmt.Println(summary.Intent)
	for _, field := range summary.Fields {
		fmt.Printf("%s: %s\n", field.Label, field.Value)
	}
	// Output:
	// Send dollars
	// Amount: 1020.35 USDX
	// To: Alice
}
