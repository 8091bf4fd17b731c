package ethereum_test

import (
	"bytes"
	"fmt"
	"math/big"
	"reflect"
	"strings"
	"testing"

	gethabi "github.com/ethereum/go-ethereum/accounts/abi"

	"github.com/tutti/tutti/internal/eth/abi"
)

func (s sample) argument(name string, depth int) gethabi.ArgumentMarshaling {
	size := 1 + s.IntN(32)
	kinds := []string{"address", "bool", "string", "bytes", fmt.Sprint("bytes", size), fmt.Sprint("uint", 8*size), fmt.Sprint("int", 8*size), "int32", "uint32"}
	argument := gethabi.ArgumentMarshaling{Name: name, Type: kinds[s.IntN(len(kinds))]}
	if depth < 3 && s.IntN(4) == 0 {
		argument.Type = "tuple"
		for i := range 1 + s.IntN(3) {
			argument.Components = append(argument.Components, s.argument(fmt.Sprint("m", i), depth+1))
		}
	}
	argument.Type += []string{"", "", "", "[]", "[1]", "[3]", "[][2]", "[2][]", "[][]", "[2][2]"}[s.IntN(10)]
	return argument
}

// fill gives go-ethereum's form of a type a value, and returns that as Tutti writes it.
func (s sample) fill(t gethabi.Type, into reflect.Value) string {
	var items []string
	switch t.T {
	case gethabi.TupleTy:
		for i, member := range t.TupleElems {
			items = append(items, s.fill(*member, into.Field(i)))
		}
		return "(" + strings.Join(items, ", ") + ")"
	case gethabi.SliceTy, gethabi.ArrayTy:
		if length := s.IntN(3); t.T == gethabi.SliceTy {
			into.Set(reflect.MakeSlice(into.Type(), length, length))
		}
		for i := range into.Len() {
			items = append(items, s.fill(*t.Elem, into.Index(i)))
		}
		return "[" + strings.Join(items, ", ") + "]"
	case gethabi.AddressTy:
		into.Set(reflect.ValueOf(s.address()))
	case gethabi.BoolTy:
		into.SetBool(s.IntN(2) == 0)
	case gethabi.StringTy:
		into.SetString(string(s.bytes(s.IntN(70))))
		return fmt.Sprintf("%q", into)
	case gethabi.BytesTy:
		into.SetBytes(s.bytes(s.IntN(70)))
		return fmt.Sprintf("0x%x", into)
	case gethabi.FixedBytesTy:
		reflect.Copy(into, reflect.ValueOf(s.bytes(t.Size)))
		return fmt.Sprintf("0x%x", into)
	default:
		s.fillInteger(t, into)
	}
	return fmt.Sprint(into)
}

func (s sample) fillInteger(t gethabi.Type, into reflect.Value) {
	value := s.number(t.Size)
	if t.T == gethabi.IntTy {
		if value = s.number(t.Size - 1); s.IntN(2) == 0 {
			value = new(big.Int).Not(value)
		}
	}
	switch {
	case into.CanInt():
		into.SetInt(value.Int64())
	case into.CanUint():
		into.SetUint(value.Uint64())
	default:
		into.Set(reflect.ValueOf(value))
	}
}

func TestABIAgrees(t *testing.T) {
	changesTaken := 0
	forSeeds(t, 1500, func(s sample) {
		var inputs gethabi.Arguments
		var values []any
		var shown []string
		for i := range 1 + s.IntN(4) {
			argument := s.argument(fmt.Sprint("a", i), 0)
			kind := must(gethabi.NewType(argument.Type, "", argument.Components))
			value := reflect.New(kind.GetType()).Elem()
			shown = append(shown, s.fill(kind, value))
			inputs, values = append(inputs, gethabi.Argument{Name: argument.Name, Type: kind}), append(values, value.Interface())
		}
		method := gethabi.NewMethod("f", "f", gethabi.Function, "payable", false, true, inputs, nil)
		data := must(inputs.Pack(values...))

		f := must(abi.ParseFunction(method.String()))
		s.equal("the signature", f.Signature, method.Sig)
		decoded, err := f.Decode(append(method.ID, data...))
		s.equal("the error of "+f.Signature, err, nil)
		s.equal("the value", decoded, "("+strings.Join(shown, ", ")+")")
		s.equal("the encoding", abi.Encode(decoded), data)

		// Whatever else Tutti takes must be what go-ethereum writes for the value that it reads.
		for range 8 {
			changed := bytes.Clone(data)
			changed[s.IntN(len(data)/32)*32+[]int{0, 31, s.IntN(32)}[s.IntN(3)]] ^= 1 << s.IntN(8)
			if _, err := abi.Decode(f.Inputs, changed); err == nil {
				theirs, err := inputs.Unpack(changed)
				s.equal("go-ethereum's error", err, nil)
				s.equal("the changed encoding", changed, must(inputs.Pack(theirs...)))
				changesTaken++
			}
		}
	})
	if changesTaken == 0 {
		t.Fatal("no changed encoding was compared")
	}
}
