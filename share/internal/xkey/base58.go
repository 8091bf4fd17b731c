package xkey

import (
	"crypto/subtle"
	"errors"
	"fmt"
)

// DecodeBase58 fills raw with the number that text spells, in constant time.
func DecodeBase58(raw, text []byte) error {
	clear(raw)
	overflow := 0
	for place, character := range text {
		carry, found := 0, 0
		for digit := range len(alphabet) {
			match := subtle.ConstantTimeByteEq(alphabet[digit], character)
			carry, found = carry|digit*match, found|match
		}
		if found == 0 {
			return fmt.Errorf("character %d is not one of Base58's, which leave out 0, O, I and l", place+1)
		}
		for i := len(raw) - 1; i >= 0; i-- {
			carry += 58 * int(raw[i])
			raw[i], carry = byte(carry), carry>>8
		}
		overflow |= carry
	}
	if overflow != 0 {
		return errors.New("it is too long, or its first character is wrong")
	}
	return nil
}

// DecodeChecked is [DecodeBase58] where the last four bytes are a checksum.
func DecodeChecked(raw, text []byte) error {
	if err := DecodeBase58(raw, text); err != nil {
		return err
	}
	if end := len(raw) - 4; subtle.ConstantTimeCompare(raw[end:], checksum(raw[:end])) != 1 {
		return ErrChecksum
	}
	return nil
}
