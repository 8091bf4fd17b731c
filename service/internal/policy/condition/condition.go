// Package condition compiles and runs expressions in CEL over the arguments of a contract's
// function or of typed data. Their integers have any size, and their cost is bounded.
package condition

import (
	"errors"
	"fmt"
	"math/big"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
)

const (
	maxLength = 16 << 10
	maxLoops  = 2
	// MaxCost is in CEL's units, of which a comparison takes about one. It is for all expressions that share a [Budget].
	MaxCost = 100_000
)

// ErrCost means that an expression was stopped.
var ErrCost = fmt.Errorf("it takes more than %d steps", MaxCost)

// An Input is what an expression sees.
type Input struct {
	Args                      abi.Value
	Account, Sender, Contract eth.Address
	// Value may be nil.
	Value *big.Int
}

// A Budget is the cost that has been spent.
type Budget struct{ spent uint64 }

// A Scope compiles expressions for one type of arguments.
type Scope struct{ env *cel.Env }

// NewScope takes a tuple. Only a call has msg.value.
func NewScope(args *abi.Type, isCall bool) (*Scope, error) {
	registry, err := types.NewRegistry()
	if err != nil {
		return nil, err
	}
	structs := &structTypes{Provider: registry, names: map[*abi.Type]string{}, byName: map[string]*abi.Type{}}
	env, err := cel.NewEnv(
		cel.CustomTypeProvider(structs), cel.Variable("args", structs.declare(args, "arguments")),
		cel.Variable("account", addressType), cel.Variable("sender", addressType), cel.Variable("contract", addressType),
		cel.Function("address", cel.Overload("string_to_address", []*cel.Type{cel.StringType}, addressType, cel.UnaryBinding(parseAddress))),
		cel.Function("hex", cel.Overload("hex_to_bytes", []*cel.Type{cel.StringType}, cel.BytesType, cel.UnaryBinding(parseHex))),
		cel.ParserExpressionSizeLimit(maxLength), cel.ExtendedValidations(),
		cel.ASTValidators(cel.ValidateComprehensionNestingLimit(maxLoops), literalCheck{}),
	)
	if err == nil && isCall {
		env, err = env.Extend(cel.Variable("msg.value", cel.IntType))
	}
	return &Scope{env}, err
}

// An Expression gives a T. It is safe for concurrent use.
type Expression[T any] struct {
	program cel.Program
	convert func(ref.Val) (T, bool)
}

// Bool compiles a condition.
func (s *Scope) Bool(text string) (*Expression[bool], error) {
	return compile(s, text, cel.BoolType, func(v ref.Val) (bool, bool) { b, ok := v.(types.Bool); return bool(b), ok })
}

// Address compiles an expression that gives one.
func (s *Scope) Address(text string) (*Expression[eth.Address], error) {
	return compile(s, text, addressType, func(v ref.Val) (eth.Address, bool) { a, ok := v.(address); return eth.Address(a), ok })
}

// Int compiles an expression that gives an integer.
func (s *Scope) Int(text string) (*Expression[*big.Int], error) {
	return compile(s, text, cel.IntType, bigOf)
}

func compile[T any](s *Scope, text string, want *cel.Type, convert func(ref.Val) (T, bool)) (*Expression[T], error) {
	checked, issues := s.env.Compile(text)
	if issues.Err() != nil {
		return nil, explain(issues.Errors()[0])
	}
	if !checked.OutputType().IsExactType(want) {
		return nil, fmt.Errorf("it has the type %s, and must have the type %s", checked.OutputType(), want)
	}
	program, err := s.env.Program(checked, cel.CustomDecorator(widenIntegers), cel.CostTracking(costBySize{}), cel.CostLimit(MaxCost))
	return &Expression[T]{program, convert}, err
}

func explain(issue *cel.Error) error {
	hint := ""
	switch message := issue.Message; {
	case strings.Contains(message, "address") && strings.Contains(message, "string"), strings.Contains(message, "invalid int literal"):
		hint = "; write an address as address('0x…'), and an integer above 2^63 as int('…')"
	case strings.Contains(message, "undeclared reference"):
		hint = "; there are args.NAME, account, sender, contract, and for a call msg.value"
	}
	return fmt.Errorf("at character %d of line %d: %s%s", issue.Location.Column()+1, issue.Location.Line(), issue.Message, hint)
}

// Eval fails if the expression does, as for an index that is out of range, or once the budget is spent.
func (e *Expression[T]) Eval(in Input, budget *Budget) (result T, _ error) {
	if budget.spent > MaxCost {
		return result, ErrCost
	}
	var value ref.Val = types.IntZero
	if in.Value != nil {
		value = integer(in.Value)
	}
	args := valueOf(in.Args)
	budget.spent += weight(args) / bytesPerStep / 4
	out, details, err := e.program.Eval(map[string]any{
		"args": args, "account": address(in.Account), "sender": address(in.Sender), "contract": address(in.Contract), "msg.value": value,
	})
	if cost := details.ActualCost(); cost != nil {
		budget.spent += *cost
	}
	if _, isStopped := errors.AsType[interpreter.EvalCancelledError](err); isStopped || budget.spent > MaxCost {
		budget.spent = MaxCost + 1
		return result, ErrCost
	}
	if err != nil {
		return result, err
	}
	result, ok := e.convert(out)
	if !ok {
		return result, fmt.Errorf("it gives a value of the type %s", out.Type().TypeName())
	}
	return result, nil
}
