package erc7730_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/payload/ethereum/erc7730"
)

func Example() {
	// A program would pass os.DirFS and the signer's folder.
	registry, err := erc7730.Load(fstest.MapFS{"calldata-vault.json": {Data: []byte(`{
		"context": {"contract": {"deployments": [{"chainId": 1, "address": "0x1111111111111111111111111111111111111111"}]}},
		"metadata": {"owner": "Example", "token": {"name": "Vault share", "ticker": "SHR", "decimals": 2}},
		"display": {"formats": {"redeem(uint256 shares)": {
			"intent": "Redeem",
			"fields": [{"path": "shares", "label": "Amount", "format": "tokenAmount", "params": {"tokenPath": "@.to"}}]
		}}}
	}`)}})
	if err != nil {
		log.Fatal(err)
	}
	transaction, err := ethereum.Decode(payload.Request{Data: []byte(`{
		"chainId": 1, "nonce": 0, "gas": 90000, "gasPrice": 1000000000, "to": "0x1111111111111111111111111111111111111111",
		"data": "0xdb006a750000000000000000000000000000000000000000000000000000000000018e93"
	}`)}, nil)
	if err != nil {
		log.Fatal(err)
	}
	summary := transaction.Describe()
	if display, shown := registry.Describe(summary.Chain, summary.Invocations[0], nil); shown {
		fmt.Println(display.Intent)
		for _, line := range display.Lines() {
			fmt.Printf("%s: %s\n", line.Label, line.Text)
		}
	}
	// Output:
	// Redeem
	// Amount: 1,020.35 SHR (0x1111111111111111111111111111111111111111)
}
