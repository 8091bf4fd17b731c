package condition

import (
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

func valueOf(v abi.Value) ref.Val {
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
	}
	items := make([]ref.Val, len(v.Items))
	for i, item := range v.Items {
		items[i] = valueOf(item)
	}
	if v.Type.Kind == abi.Array {
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	}
	return &tuple{fields: v.Type.Fields, items: items}
}

type tuple struct {
	opaque
	fields []abi.Field
	items  []ref.Val
}

var tupleType = types.NewObjectType("tuple", traits.IndexerType, traits.FieldTesterType)

func (*tuple) Type() ref.Type { return tupleType }

func (t *tuple) Value() any { return t }

func (t *tuple) Equal(other ref.Val) ref.Val {
	o, isTuple := other.(*tuple)
	return types.Bool(isTuple && slices.EqualFunc(t.items, o.items, func(a, b ref.Val) bool { return a.Equal(b) == types.True }))
}

func (t *tuple) Get(name ref.Val) ref.Val {
	if text, _ := name.(types.String); text != "" {
		if i := indexOf(t.fields, string(text)); i >= 0 {
			return t.items[i]
		}
	}
	return types.NewErr("there is no field %v", name)
}

func (t *tuple) IsSet(name ref.Val) ref.Val { return types.Bool(!types.IsError(t.Get(name))) }
