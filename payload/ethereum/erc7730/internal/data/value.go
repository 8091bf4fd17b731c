// Package data finds the values that a descriptor points at, and reads them as numbers, addresses or bytes.
package data

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
)

var (
	addressType = abi.Elementary("address")
	bytesType   = abi.Elementary("bytes")
	numberType  = abi.Elementary("uint256")
	stringType  = abi.Elementary("string")

	numeral = regexp.MustCompile(`^(-?[0-9]{1,78}|0[xX][0-9a-fA-F]{1,64})$`)

	// ErrUnknown is for a sender, a value or a chain that the call does not state.
	ErrUnknown = errors.New("the call does not state it")
)

// A Value is part of a request, or a constant of a descriptor. The zero value is an unknown one.
type Value struct {
	abi abi.Value
	// isConstant marks a descriptor's own text, which alone may spell a number, an address or bytes.
	isConstant bool
}

// Of wraps a part of a request.
func Of(v abi.Value) Value { return Value{abi: v} }

// Constant wraps a descriptor's text.
func Constant(text string) Value {
	return Value{abi: abi.Value{Type: stringType, Bytes: []byte(text)}, isConstant: true}
}

// Address wraps an address.
func Address(a eth.Address) Value {
	v := abi.Value{Type: addressType}
	copy(v.Word[abi.WordSize-len(a):], a[:])
	return Of(v)
}

// Number wraps a number. It is unknown if it is no uint256.
func Number(n *big.Int) Value {
	if n == nil || n.Sign() < 0 || n.BitLen() > 8*abi.WordSize {
		return Value{}
	}
	v := abi.Value{Type: numberType}
	n.FillBytes(v.Word[:])
	return Of(v)
}

// IsKnown is false for the zero value.
func (v Value) IsKnown() bool { return v.abi.Type != nil }

// IsRequestText reports whether it is free text that the requester wrote.
func (v Value) IsRequestText() bool { return v.is(abi.String) && !v.isConstant }

func (v Value) is(kind abi.Kind) bool { return v.IsKnown() && v.abi.Type.Kind == kind }

// Words measures it, as the work of reading it.
func (v Value) Words() int {
	words := 1 + len(v.abi.Bytes)/abi.WordSize
	for _, item := range v.abi.Items {
		words += Of(item).Words()
	}
	return words
}

// Text is the value without a format. Only strings inside tuples and arrays are quoted.
func (v Value) Text() string {
	if v.is(abi.String) {
		return string(v.abi.Bytes)
	}
	return v.abi.String()
}

// Number also reads up to a word of bytes as one.
func (v Value) Number() (*big.Int, error) {
	switch {
	case v.isConstant:
		if n := parseNumber(v.Text()); n != nil {
			return n, nil
		}
	case v.is(abi.Uint), v.is(abi.Int), v.is(abi.Bool), v.is(abi.Address):
		return v.abi.Int(), nil
	case v.is(abi.Bytes), v.is(abi.FixedBytes):
		if raw := content(v.abi); len(raw) > 0 && len(raw) <= abi.WordSize {
			return new(big.Int).SetBytes(raw), nil
		}
	}
	return nil, v.isNo("number")
}

// Address takes 20 bytes, or a word that holds nothing else.
func (v Value) Address() (eth.Address, error) {
	switch {
	case v.isConstant:
		return ParseAddress(v.Text())
	case v.is(abi.Address), v.is(abi.Uint), v.is(abi.Bytes), v.is(abi.FixedBytes):
		raw := content(v.abi)
		if len(raw) == len(eth.Address{}) {
			return eth.Address(raw), nil
		}
		if len(raw) == abi.WordSize && [12]byte(raw) == [12]byte{} {
			return eth.Address(raw[12:]), nil
		}
	}
	return eth.Address{}, v.isNo("address")
}

// Bytes shares the request's memory.
func (v Value) Bytes() ([]byte, error) {
	if v.is(abi.Bytes) || v.is(abi.FixedBytes) {
		return content(v.abi), nil
	}
	if v.isConstant {
		digits, isHex := strings.CutPrefix(v.Text(), "0x")
		if raw, err := hex.DecodeString(digits); isHex && err == nil {
			return raw, nil
		}
	}
	return nil, v.isNo("string of bytes")
}

func (v Value) isNo(what string) error {
	if !v.IsKnown() {
		return ErrUnknown
	}
	return fmt.Errorf("%.70q is no %s", v.Text(), what)
}

// ParseAddress reads a descriptor's address. Published ones do not all have the capitals of a checksum.
func ParseAddress(text string) (eth.Address, error) { return eth.ParseAddress(strings.ToLower(text)) }

// parseNumber returns nil for what is neither decimal nor hex.
func parseNumber(text string) *big.Int {
	if !numeral.MatchString(text) {
		return nil
	}
	digits, isHex := strings.CutPrefix(strings.ToLower(text), "0x")
	base := 10
	if isHex {
		base = 16
	}
	n, _ := new(big.Int).SetString(digits, base)
	return n
}

// content is the bytes that a slice of the value counts in.
func content(v abi.Value) []byte {
	switch v.Type.Kind {
	case abi.Bytes, abi.String:
		return v.Bytes
	case abi.FixedBytes:
		return v.Word[:v.Type.Size]
	case abi.Address:
		return v.Word[12:]
	}
	return v.Word[:]
}
