// Package abitest writes calls for tests. It panics on a value that does not fit its type.
package abitest

import (
	"math/big"
	"slices"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
)

// Call takes an int, a bool or a string of decimal or 0x digits for a word, []byte
// for bytes or a string, and []any for an array or a tuple.
func Call(signature string, args ...any) []byte {
	f, err := abi.ParseFunction(signature)
	if err != nil {
		panic(err)
	}
	return append(f.Selector[:], abi.Encode(valueOf(f.Inputs, args))...)
}

// Packed is one call of a MultiSend.
func Packed(operation byte, to string, value int, data []byte) []byte {
	target, amount, length := eth.AddressIn(word(to)), word(value), word(len(data))
	return slices.Concat([]byte{operation}, target[:], amount[:], length[:], data)
}

// Execution is a Safe's execTransaction without a refund.
func Execution(operation int, to string, value any, data []byte) []byte {
	return Call("execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)", to, value, data, operation, 0, 0, 0, 0, 0, []byte{})
}

func valueOf(t *abi.Type, native any) abi.Value {
	v := abi.Value{Type: t}
	switch t.Kind {
	case abi.Bytes, abi.String:
		v.Bytes = native.([]byte)
	case abi.Array:
		for _, item := range native.([]any) {
			v.Items = append(v.Items, valueOf(t.Elem, item))
		}
	case abi.Tuple:
		for i, field := range t.Fields {
			v.Items = append(v.Items, valueOf(field.Type, native.([]any)[i]))
		}
	default:
		v.Word = word(native)
	}
	return v
}

func word(native any) (w [abi.WordSize]byte) {
	n := new(big.Int)
	switch native := native.(type) {
	case int:
		n.SetInt64(int64(native))
	case bool:
		if native {
			n.SetInt64(1)
		}
	default:
		n, _ = n.SetString(native.(string), 0)
	}
	n.FillBytes(w[:])
	return w
}
