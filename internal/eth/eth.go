// Package eth has what every part of Ethereum shares: the address and the hash.
package eth

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti/tutti/signature/ecdsa"
)

// Keccak is the Keccak-256 of its parts in a row.
func Keccak(parts ...[]byte) [32]byte {
	digest, _ := ecdsa.Keccak256.Sum(slices.Concat(parts...))
	return digest
}

// An Address is that of an account or a contract.
type Address [20]byte

// AddressIn returns the low 20 bytes of a hash or an ABI word.
func AddressIn(word [32]byte) Address { return Address(word[12:]) }

// ParseAddress refuses one in mixed case whose checksum is wrong.
func ParseAddress(text string) (Address, error) {
	digits := strings.TrimSpace(text)
	if strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X") {
		digits = digits[2:]
	}
	raw, err := hex.DecodeString(digits)
	if err != nil || len(raw) != len(Address{}) {
		return Address{}, fmt.Errorf("%.64q is no address, which is 0x and 40 hex digits", text)
	}
	a := Address(raw)
	if mixed := digits != strings.ToLower(digits) && digits != strings.ToUpper(digits); mixed && "0x"+digits != a.String() {
		// The right capitals are not offered: they would make a typo look checked.
		return Address{}, fmt.Errorf("the checksum of 0x%s is wrong, so it has a typo; copy the address again from its source", digits)
	}
	return a, nil
}

// IsZero reports whether it is the address that nobody holds.
func (a Address) IsZero() bool { return a == Address{} }

// String is the form of EIP-55.
func (a Address) String() string {
	digits := hex.AppendEncode(nil, a[:])
	checksum := Keccak(digits)
	for i, digit := range digits {
		if digit >= 'a' && checksum[i/2]&(0x80>>(i%2*4)) != 0 {
			digits[i] -= 'a' - 'A'
		}
	}
	return "0x" + string(digits)
}
