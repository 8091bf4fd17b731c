// Command signsolana describes and signs many Solana payloads in one process, for suites that are not written in Go.
// Its argument is a throwaway Ed25519 seed in hex. For each line of standard input, it prints one line of JSON.
package main

import (
	"bufio"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"log"
	"os"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/solana"
)

type answer struct {
	Summary payload.Summary
	Output  string
	Error   string `json:",omitempty"`
}

func sign(secret ed25519.PrivateKey, data []byte) answer {
	p, err := solana.Decode(payload.Request{Data: data}, &payload.Key{Algorithm: payload.Ed25519, PublicKey: secret[ed25519.SeedSize:]})
	if err != nil {
		return answer{Error: err.Error()}
	}
	var signatures []payload.Signature
	for _, job := range p.Jobs() {
		signatures = append(signatures, payload.Signature{Bytes: ed25519.Sign(secret, job.Message)})
	}
	output, err := p.Finish(signatures)
	if err != nil {
		return answer{Error: err.Error()}
	}
	return answer{Summary: p.Describe(), Output: output.Text}
}

func main() {
	seed, err := hex.DecodeString(os.Args[len(os.Args)-1])
	if err != nil || len(seed) != ed25519.SeedSize {
		log.Fatal("the argument is a seed of 32 bytes in hex")
	}
	lines, answers := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	for lines.Scan() {
		if err := answers.Encode(sign(ed25519.NewKeyFromSeed(seed), lines.Bytes())); err != nil {
			log.Fatal(err)
		}
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}
