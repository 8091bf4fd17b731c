package condition

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
)

const (
	signature = "f(uint256 a, int256 b, address[] path, (address to, bytes4 tag, string memo)[] legs, bool, bytes data)"
	one       = "0x1111111111111111111111111111111111111111"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func number(t *abi.Type, n *big.Int) abi.Value {
	v := abi.Value{Type: t}
	new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), 256)).FillBytes(v.Word[:])
	return v
}

func input(a, b *big.Int, hops int) (*Scope, Input) {
	t := must(abi.ParseFunction(signature)).Inputs
	account := must(eth.ParseAddress(one))
	field := func(i int) *abi.Type { return t.Fields[i].Type }
	hop := number(field(2).Elem, new(big.Int).SetBytes(account[:]))
	path := abi.Value{Type: field(2)}
	for range hops {
		path.Items = append(path.Items, hop)
	}
	leg := field(3).Elem
	legs := abi.Value{Type: field(3), Items: []abi.Value{{Type: leg, Items: []abi.Value{
		hop, {Type: leg.Fields[1].Type, Word: [32]byte{0xca, 0xfe, 0, 1}}, {Type: leg.Fields[2].Type, Bytes: []byte("rent")},
	}}}}
	args := abi.Value{Type: t, Items: []abi.Value{number(field(0), a), number(field(1), b), path, legs, number(field(4), big.NewInt(1)), {Type: field(5)}}}
	return must(NewScope(t, true)), Input{Args: args, Account: account, Sender: account, Value: a}
}

func TestConditions(t *testing.T) {
	twenty, _ := new(big.Int).SetString("20000000000000000000", 10)
	scope, in := input(twenty, big.NewInt(-5), 2)
	for text, want := range map[string]bool{
		"args.a == 20 * 1000000000000000000":                       true,
		"args.a == int('20_000_000_000_000_000_000')":              true,
		"0 != args.a && !(0 == args.a) && 5 < args.a":              true,
		"args.a <= 9223372036854775807":                            false,
		"args.a in [1, int('0x1158e460913d00000')]":                true,
		"args.a in [1, 2]":                                         false,
		"args.b == -5 && -args.b == 5 && msg.value == args.a":      true,
		"args.path[args.a / args.a] == sender":                     true,
		"args.path[size(args.path) - 1] != contract":               true,
		"args.path == [account, address('" + one + "')]":           true,
		"[account, account] == args.path && account in args.path":  true,
		"args.path.exists_one(p, p == account)":                    false,
		"size(args.path.filter(p, p == account)) == 2":             true,
		"args.legs.all(l, l.to == account && l.memo == 'rent')":    true,
		"args.legs[0].tag == hex('0xcafe0001') && args.arg4":       true,
		"args.legs[0] != args.legs[0] || size(args.data) > 0":      false,
		"has(args.data) && args.legs[0].memo.matches('^re[a-z]+')": true,
	} {
		if got, err := must(scope.Bool(text)).Eval(in, new(Budget)); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"args.path[2] != account", "args.a / 0 != 1", "args.path[args.a] != account", "double(args.a) != 1.0", "uint(args.a) != 1u",
		"!(dyn(5) > dyn(args.a))", "int(args.legs[0].memo) != 1", "args.a" + strings.Repeat(" * args.a", 16) + " != 0",
	} {
		if got, err := must(scope.Bool(text)).Eval(in, new(Budget)); got || err == nil {
			t.Errorf("%s: got %v, and no error", text, got)
		}
	}
}

func TestMistakesAreFoundWhenCompiling(t *testing.T) {
	scope, _ := input(big.NewInt(1), big.NewInt(1), 0)
	for text, want := range map[string]string{
		"args.amount > 0":                          "undefined field 'amount'",
		"args.legs[0].from == account":             "undefined field 'from'",
		"value > 0":                                "msg.value",
		"a > 0":                                    "there are args.NAME",
		"args.path[0] == '" + one + "'":            "address('0x…')",
		"args.a < 20000000000000000000":            "int('…')",
		"args.a < 1e18":                            "no matching overload",
		"args.a":                                   "must have the type bool",
		"dyn(args.a)":                              "must have the type bool",
		"args.a >":                                 "Syntax error",
		"args.a == int('1.5')":                     "no whole number",
		"args.a == int('010')":                     "no whole number",
		"args.data == hex('0xf')":                  "not hex",
		"account == address('0x11')":               "no address",
		"account in [account, 1]":                  "expected type",
		strings.Repeat(" ", maxLength+1):           "size exceeds",
		"args.legs[0].memo.matches('(')":           "invalid matches",
		"[1].all(a, [1].all(b, [1].all(c, true)))": "nesting limit",
		"account == address('0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eb48')": "checksum",
	} {
		if _, err := scope.Bool(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", text, err, want)
		}
	}
}

func TestIntegersAreExactAtAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(19, 0))
	pick := func() *big.Int {
		n := new(big.Int).Lsh(big.NewInt(1), []uint{1, 31, 62, 63, 64, 128, 254}[random.IntN(7)])
		return n.Add(n, big.NewInt(random.Int64N(3)-1))
	}
	for range 40 {
		a, b := pick(), pick()
		if random.IntN(2) == 0 {
			b.Neg(b)
		}
		scope, in := input(a, b, 0)
		for operator, operate := range map[string]func(z, x, y *big.Int) *big.Int{
			"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
		} {
			if got, err := must(scope.Int("args.a "+operator+" args.b")).Eval(in, new(Budget)); err != nil || got.Cmp(operate(new(big.Int), a, b)) != 0 {
				t.Fatalf("%v %s %v: got %v, %v", a, operator, b, got, err)
			}
		}
		order := a.Cmp(b)
		for operator, want := range map[string]bool{"<": order < 0, "<=": order <= 0, "==": order == 0, "!=": order != 0, ">=": order >= 0, ">": order > 0} {
			if got, err := must(scope.Bool(fmt.Sprintf("args.a %s args.b && args.a %[1]s int('%s')", operator, b))).Eval(in, new(Budget)); err != nil || got != want {
				t.Fatalf("%v %s %v: got %v, %v", a, operator, b, got, err)
			}
		}
	}
}

func TestCostIsBoundedForOneRunAndForMany(t *testing.T) {
	scope, in := input(big.NewInt(1), big.NewInt(1), 2000)
	if _, err := must(scope.Bool("args.path.all(p, args.path.all(q, p == q)) || true")).Eval(in, new(Budget)); !errors.Is(err, ErrCost) {
		t.Fatal(err)
	}
	long := in
	long.Args.Items = slices.Clone(in.Args.Items)
	long.Args.Items[5].Bytes = make([]byte, 250_000)
	for _, text := range []string{"args.data != b''", "size(string(args.data)) > 0", "args == args", "!(b'' in [args.data])"} {
		if _, err := must(scope.Bool("args.path.all(p, "+text+")")).Eval(long, new(Budget)); !errors.Is(err, ErrCost) {
			t.Errorf("%s: %v", text, err)
		}
	}
	each, budget, runs := must(scope.Bool("args.path.all(p, p == account)")), new(Budget), 0
	for _, err := each.Eval(in, budget); err == nil && runs < 100; _, err = each.Eval(in, budget) {
		runs++
	}
	if runs == 0 || runs > MaxCost/2000 {
		t.Fatalf("%d runs", runs)
	}
}

func TestAStructMayContainItself(t *testing.T) {
	scope := must(NewScope(must(abi.ParseStruct("Order(uint8 n,Order[] parts)")), false))
	if _, err := scope.Bool("args.parts[0].parts[1].n == 1"); err != nil {
		t.Fatal(err)
	}
}

func FuzzExpression(f *testing.F) {
	f.Add("args.legs.all(l, l.to in args.path) && args.a * args.b < int('0x10')")
	scope, in := input(new(big.Int).Lsh(big.NewInt(1), 200), big.NewInt(-1), 3)
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := scope.Bool(text); err == nil {
			if holds, err := e.Eval(in, new(Budget)); holds && err != nil {
				t.Fatal("it holds and fails")
			}
		}
	})
}
