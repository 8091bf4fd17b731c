package ethereum

import (
	"math/big"
	"regexp"

	"github.com/tutti/tutti/internal/eth/abi"
)

// shortestHash is the fewest bytes that commit to an order which a signer cannot see.
const shortestHash = 20

// hexHash is text that is nothing but digits, and more of them than an address has.
var hexHash = regexp.MustCompile(`^\s*(0[xX])?[[:xdigit:]]{41,}\s*$`)

// hashBytesIn returns how many bytes of a hash a value of typed data may hold. The value has been checked against its type.
func hashBytesIn(t *abi.Type, n *node) int {
	switch t.Kind {
	case abi.FixedBytes:
		return t.Size
	case abi.String:
		if text, _ := n.text(); hexHash.MatchString(text) {
			return shortestHash
		}
	case abi.Int, abi.Uint:
		if value, err := n.integer(); err == nil && isHashSized(value) {
			return shortestHash
		}
	}
	return 0
}

// isHashSized holds for a number beyond any amount or time, but not for one whose bits are all set, which means no limit.
func isHashSized(value *big.Int) bool {
	allSet := new(big.Int).Add(value, big.NewInt(1)).BitLen() > value.BitLen()
	return value.BitLen() > 8*(shortestHash-1) && !allSet
}
