package abi

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti/tutti/internal/eth"
)

// A Value has one of Word, Bytes and Items, by its type. The zero value stands for a missing one.
type Value struct {
	Type *Type
	// Word is the encoding of an address, a bool, an integer or fixed bytes.
	Word [WordSize]byte
	// Bytes is the content of bytes or a string. It shares the memory that was decoded.
	Bytes []byte
	// Items are those of an array or a tuple.
	Items []Value
}

// Field returns a tuple's member, or the zero value.
func (v Value) Field(name string) Value {
	if v.Type != nil {
		if i := slices.IndexFunc(v.Type.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
			return v.Items[i]
		}
	}
	return Value{}
}

// Address reads the word as one.
func (v Value) Address() eth.Address { return eth.AddressIn(v.Word) }

// Bool reads the word as one.
func (v Value) Bool() bool { return v.Word != [WordSize]byte{} }

// Int reads the word as a number, which only the kind [Int] makes negative.
func (v Value) Int() *big.Int {
	n := new(big.Int).SetBytes(v.Word[:])
	if v.Type != nil && v.Type.Kind == Int && v.Word[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*WordSize))
	}
	return n
}

// String quotes a string, so that it cannot pass for another value.
func (v Value) String() string {
	if v.Type == nil {
		return "missing"
	}
	switch v.Type.Kind {
	case Address:
		return v.Address().String()
	case Bool:
		return strconv.FormatBool(v.Bool())
	case Uint, Int:
		return v.Int().String()
	case FixedBytes:
		return fmt.Sprintf("0x%x", v.Word[:v.Type.Size])
	case Bytes:
		return fmt.Sprintf("0x%x", v.Bytes)
	case String:
		return strconv.Quote(string(v.Bytes))
	}
	items := make([]string, len(v.Items))
	for i, item := range v.Items {
		items[i] = item.String()
	}
	if v.Type.Kind == Tuple {
		return "(" + strings.Join(items, ", ") + ")"
	}
	return "[" + strings.Join(items, ", ") + "]"
}
