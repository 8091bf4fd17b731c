// Command inspect describes many Ethereum payloads in one process, for suites that are not written in Go.
// Its argument is the signer's public key in hex. For each JSON payload on standard input, it prints one line.
package main

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"log"
	"os"

	"github.com/tutti/tutti/member"
	"github.com/tutti/tutti/payload"
)

type answer struct {
	Summary payload.Summary
	Error   string `json:",omitempty"`
}

func main() {
	publicKey, err := hex.DecodeString(os.Args[len(os.Args)-1])
	if err != nil {
		log.Fatal(err)
	}
	key := &payload.Key{Algorithm: payload.ECDSA, PublicKey: publicKey}
	lines, answers := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	for lines.Scan() {
		var a answer
		if a.Summary, err = member.Inspect(member.Payload{Kind: member.PurposeEthereum, Data: lines.Bytes()}, key); err != nil {
			a.Error = err.Error()
		}
		if err := answers.Encode(a); err != nil {
			log.Fatal(err)
		}
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}
