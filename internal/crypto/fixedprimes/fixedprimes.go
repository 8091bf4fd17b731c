// Package fixedprimes holds 1536-bit safe primes that safeprime.Search found.
//
// Everyone knows them, so a key made from them protects nothing. They are for
// tests, benchmarks and the lab only, and floors_test.go keeps them there.
package fixedprimes

import (
	_ "embed"
	"encoding/hex"
	"strings"
)

// Count is the number of primes, all distinct.
const Count = 16

//go:embed primes.txt
var lines string

// Bytes returns a fresh big-endian copy of prime i, for 0 ≤ i < Count.
func Bytes(i int) []byte {
	prime, err := hex.DecodeString(strings.Fields(lines)[i])
	if err != nil {
		panic(err)
	}
	return prime
}
