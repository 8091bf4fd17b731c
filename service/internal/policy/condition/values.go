package condition

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
)

var errNoConversion = errors.New("this value converts to no other type")

// opaque completes a [ref.Val] that converts to nothing.
type opaque struct{}

func (opaque) ConvertToNative(reflect.Type) (any, error) { return nil, errNoConversion }

func (opaque) ConvertToType(ref.Type) ref.Val { return types.WrapErr(errNoConversion) }

// An address is no string, so that a comparison cannot fail on its capitals.
type address eth.Address

var addressType = types.NewOpaqueType("address")

func (address) ConvertToNative(reflect.Type) (any, error) { return nil, errNoConversion }

func (address) ConvertToType(ref.Type) ref.Val { return types.WrapErr(errNoConversion) }

func (address) Type() ref.Type { return addressType }

func (a address) Value() any { return a }

func (a address) Equal(other ref.Val) ref.Val { return types.Bool(other == ref.Val(a)) }

func parseAddress(text ref.Val) ref.Val {
	a, err := eth.ParseAddress(fmt.Sprint(text.Value()))
	if err != nil {
		return types.WrapErr(err)
	}
	return address(a)
}

func parseHex(text ref.Val) ref.Val {
	raw, err := hex.DecodeString(strings.TrimPrefix(fmt.Sprint(text.Value()), "0x"))
	if err != nil {
		return types.NewErr("%.64q is not hex", text.Value())
	}
	return types.Bytes(raw)
}

// literalCheck finds a mistyped constant when the policy is read, and not when money is to move.
type literalCheck struct{}

func (literalCheck) Name() string { return "literals" }

func (literalCheck) Validate(_ *cel.Env, _ cel.ValidatorConfig, tree *ast.AST, issues *cel.Issues) {
	parsers := map[string]func(ref.Val) ref.Val{"address": parseAddress, "hex": parseHex, "int": parseInteger}
	for _, node := range ast.MatchDescendants(ast.NavigateAST(tree), ast.KindMatcher(ast.CallKind)) {
		call := node.AsCall()
		if parse := parsers[call.FunctionName()]; parse != nil && len(call.Args()) == 1 {
			if text, isLiteral := call.Args()[0].AsLiteral().(types.String); isLiteral && types.IsError(parse(text)) {
				issues.ReportErrorAtID(node.ID(), "%v", parse(text))
			}
		}
	}
}

// adapter converts the items of an array only as they are used.
type adapter struct{}

func (adapter) NativeToValue(native any) ref.Val {
	v, isABI := native.(abi.Value)
	if !isABI {
		return types.DefaultTypeAdapter.NativeToValue(native)
	}
	switch v.Type.Kind {
	case abi.Address:
		return address(v.Address())
	case abi.Bool:
		return types.Bool(v.Bool())
	case abi.Uint, abi.Int:
		return integer(v.Int())
	case abi.FixedBytes:
		return types.Bytes(v.Word[:v.Type.Size])
	case abi.Bytes:
		return types.Bytes(v.Bytes)
	case abi.String:
		return types.String(v.Bytes)
	case abi.Array:
		return types.NewDynamicList(adapter{}, v.Items)
	}
	return tuple(v)
}

type tupleValue struct {
	opaque
	value *abi.Value
}

var tupleType = types.NewObjectType("tuple", traits.IndexerType, traits.FieldTesterType)

func tuple(v abi.Value) ref.Val { return tupleValue{value: &v} }

func (tupleValue) Type() ref.Type { return tupleType }

func (t tupleValue) Value() any { return t }

func (t tupleValue) Equal(other ref.Val) ref.Val {
	o, isTuple := other.(tupleValue)
	return types.Bool(isTuple && isSame(*t.value, *o.value))
}

func isSame(a, b abi.Value) bool {
	return a.Word == b.Word && bytes.Equal(a.Bytes, b.Bytes) && slices.EqualFunc(a.Items, b.Items, isSame)
}

func (t tupleValue) Get(name ref.Val) ref.Val {
	if i := slices.Index(fieldNames(t.value.Type), fmt.Sprint(name.Value())); i >= 0 {
		return adapter{}.NativeToValue(t.value.Items[i])
	}
	return types.NewErr("there is no field %v", name)
}

func (t tupleValue) IsSet(name ref.Val) ref.Val { return types.Bool(!types.IsError(t.Get(name))) }
