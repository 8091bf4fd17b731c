package condition

import (
	"math/big"
	"regexp"

	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// maxBits holds the product of four words, and keeps each operation cheap.
const maxBits = 1024

// A wide is an integer that CEL's own cannot hold. No number has both forms, so CEL's equality stays right.
type wide struct {
	opaque
	isNegative bool
	magnitude  string
}

var wideType = types.NewOpaqueType("wide int")

func (wide) Type() ref.Type { return wideType }

func (w wide) Value() any { return w }

func (w wide) Equal(other ref.Val) ref.Val { return types.Bool(other == ref.Val(w)) }

func integer(n *big.Int) ref.Val {
	switch {
	case n.IsInt64():
		return types.Int(n.Int64())
	case n.BitLen() > maxBits:
		return types.NewErr("an integer has more than %d bits", maxBits)
	}
	return wide{isNegative: n.Sign() < 0, magnitude: string(n.Bytes())}
}

func bigOf(v ref.Val) (*big.Int, bool) {
	switch v := v.(type) {
	case types.Int:
		return big.NewInt(int64(v)), true
	case wide:
		n := new(big.Int).SetBytes([]byte(v.magnitude))
		if v.isNegative {
			n.Neg(n)
		}
		return n, true
	}
	return nil, false
}

var integerForm = regexp.MustCompile(`^-?(0|[1-9][0-9_]{0,320}|0x[[:xdigit:]]{1,256})$`)

func parseInteger(text ref.Val) ref.Val {
	if digits, _ := text.(types.String); integerForm.MatchString(string(digits)) {
		if n, ok := new(big.Int).SetString(string(digits), 0); ok {
			return integer(n)
		}
	}
	return types.NewErr("%.64q is no whole number", text.Value())
}

func comparison(holds func(order int) bool) func(n []*big.Int) ref.Val {
	return func(n []*big.Int) ref.Val { return types.Bool(holds(n[0].Cmp(n[1]))) }
}

func arithmetic(operate func(z, x, y *big.Int) *big.Int) func(n []*big.Int) ref.Val {
	return func(n []*big.Int) ref.Val { return integer(operate(n[0], n[0], n[1])) }
}

func division(operate func(z, x, y *big.Int) *big.Int) func(n []*big.Int) ref.Val {
	return func(n []*big.Int) ref.Val {
		if n[1].Sign() == 0 {
			return types.NewErr("division by zero")
		}
		return arithmetic(operate)(n)
	}
}

var operations = map[string]func(n []*big.Int) ref.Val{
	overloads.LessInt64:          comparison(func(order int) bool { return order < 0 }),
	overloads.LessEqualsInt64:    comparison(func(order int) bool { return order <= 0 }),
	overloads.GreaterInt64:       comparison(func(order int) bool { return order > 0 }),
	overloads.GreaterEqualsInt64: comparison(func(order int) bool { return order >= 0 }),
	overloads.AddInt64:           arithmetic((*big.Int).Add),
	overloads.SubtractInt64:      arithmetic((*big.Int).Sub),
	overloads.MultiplyInt64:      arithmetic((*big.Int).Mul),
	overloads.DivideInt64:        division((*big.Int).Quo),
	overloads.ModuloInt64:        division((*big.Int).Rem),
	overloads.NegateInt64:        func(n []*big.Int) ref.Val { return integer(n[0].Neg(n[0])) },
	overloads.IntToInt:           func(n []*big.Int) ref.Val { return integer(n[0]) },
}

// widenIntegers replaces CEL's operations on 64 bits, which cannot hold ten ether.
func widenIntegers(step interpreter.Interpretable) (interpreter.Interpretable, error) {
	call, isCall := step.(interpreter.InterpretableCall)
	if !isCall {
		return step, nil
	}
	run := func(args ...ref.Val) ref.Val { return parseInteger(args[0]) }
	if operate := operations[call.OverloadID()]; operate != nil {
		run = func(args ...ref.Val) ref.Val {
			numbers := make([]*big.Int, len(args))
			for i, arg := range args {
				if numbers[i], _ = bigOf(arg); numbers[i] == nil {
					return types.MaybeNoSuchOverloadErr(arg)
				}
			}
			return operate(numbers)
		}
	} else if call.OverloadID() != overloads.StringToInt {
		return step, nil
	}
	return interpreter.NewCall(call.ID(), call.Function(), call.OverloadID(), call.Args(), run), nil
}
