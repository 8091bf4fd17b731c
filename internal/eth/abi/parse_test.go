package abi

import (
	"fmt"
	"strings"
	"testing"
)

func mustFunction(t testing.TB, text string) *Function {
	t.Helper()
	f, err := ParseFunction(text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func mustStruct(t testing.TB, encoded string) *Type {
	t.Helper()
	parsed, err := ParseStruct(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func wantError(t *testing.T, input string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 600 {
		t.Errorf("%.100q: got %.700v, want %q", input, err, want)
	}
}

func membersOf(t *Type) string {
	var members []string
	for _, field := range t.Fields {
		members = append(members, field.Type.String()+"="+field.Name)
	}
	return strings.Join(members, "|")
}

func TestParseFunction(t *testing.T) {
	for text, want := range map[string][2]string{
		"f()":                                    {"f()", ""},
		"transfer(address,uint256)":              {"transfer(address,uint256)", "address=|uint256="},
		" function $f_1 (\n\tuint a,\r\n int b)": {"$f_1(uint256,int256)", "uint256=a|int256=b"},
		"f(bytes calldata b, string memory) external payable returns (uint a, (bool b));": {"f(bytes,string)", "bytes=b|string="},
		"f(address payable to, address payable[2] calldata all)":                          {"f(address,address[2])", "address=to|address[2]=all"},
		"f(tuple(uint8 a, (bytes1 a)[] b)[ 3 ][] a)":                                      {"f((uint8,(bytes1)[])[3][])", "(uint8,(bytes1)[])[3][]=a"},
	} {
		if f, err := ParseFunction(text); err != nil {
			t.Error(err)
		} else if got := [2]string{f.Signature, membersOf(f.Inputs)}; got != want {
			t.Errorf("%q is read as %q", text, got)
		}
	}
	if got := mustFunction(t, "transfer(address to, uint amount)").Selector; fmt.Sprintf("%x", got) != "a9059cbb" {
		t.Errorf("ERC-20's transfer has the selector %x", got)
	}
}

func TestFunctionRefusals(t *testing.T) {
	nested := func(depth int) string { return "f" + strings.Repeat("(", depth) + "bool" + strings.Repeat(")", depth) }
	mustFunction(t, nested(MaxDepth))
	for text, want := range map[string]string{
		"":                     "ends before the function's name",
		"(uint8)":              "in place of the function's name",
		"f":                    "ends before (",
		"f(":                   "ends before a type",
		"f(uint8":              "ends before , or )",
		"f(uint8,)":            "in place of a type",
		"f(uint8 a b)":         "in place of , or )",
		"f(uint8) g(bool)":     "in place of the end",
		"f(uint8 a, bool a)":   "two arguments are named a",
		"f(())":                "a tuple needs a member",
		"f(Order o)":           "Order is no type",
		"f(uint8[0])":          "in place of an array's length",
		"f(uint8[01])":         "in place of an array's length",
		"f(uint8[100000])":     "in place of an array's length",
		"f(uint8[4294967297])": "in place of an array's length",
		nested(MaxDepth + 1):   "nested more than 32",
		nested(400_000):        "nested more than 32",
		"f(bool" + strings.Repeat("[]", MaxDepth+1) + ")": "nested more than 32",
		"f()" + strings.Repeat(" ", maxTypeText):          "may have 1048576 bytes",
	} {
		_, err := ParseFunction(text)
		wantError(t, text, err, want)
	}
}

func TestElementaryTypes(t *testing.T) {
	for size := range 1100 {
		for family, valid := range map[string]bool{"bytes": size <= 32, "uint": size <= 256 && size%8 == 0, "int": size <= 256 && size%8 == 0, "bool": false} {
			name := fmt.Sprint(family, size)
			if got := Elementary(name); (got != nil) != (valid && size > 0) || got != nil && got.String() != name {
				t.Errorf("%s is %v", name, got)
			}
		}
	}
	for _, name := range []string{"", "uint", "uint08", "byte", "function", "fixed128x18", "Address", "bool[]", "uint8 "} {
		if Elementary(name) != nil {
			t.Errorf("%q is taken", name)
		}
	}
}

func TestParseStruct(t *testing.T) {
	for encoded, want := range map[string]string{
		"Empty()": "",
		"Mail(Person[2][] to,string text)Person(address wallet)": "Person[2][]=to|string=text",
		"Node(Node[] children)":                                  "Node[]=children",
		"A:B(uint8 Amount (USD),bool  x,bytes )":                 "uint8=Amount (USD)|bool= x|bytes=",
		"Sign In(Wallet Info[] my wallets)Wallet Info(bool b)":   "Wallet Info[]=my wallets",
	} {
		if got := membersOf(mustStruct(t, encoded)); got != want {
			t.Errorf("%q is read as %q", encoded, got)
		}
	}
}

func TestStructRefusals(t *testing.T) {
	mustStruct(t, chainOfStructs(maxStructs, "S%d a"))
	for encoded, want := range map[string]string{
		"":                                    "must pair up",
		"A":                                   "must pair up",
		"A(bool a":                            "must pair up",
		"A(bool a))(":                         "must pair up",
		"A(bool a) ":                          "must pair up",
		"(bool a)":                            "a name of its own",
		"bool(bool a)":                        "a name of its own",
		"A[](bool a)":                         "a name of its own",
		"A(bool a)A(bool b)":                  "a name of its own",
		"A(bool a,uint8 a)":                   `two members are named "a"`,
		"A(bool)":                             "not a known type",
		"A(bool a,)":                          "not a known type",
		"A(bool a, bool b)":                   "not a known type",
		"A(uint a)":                           "not a known type",
		"A(B b)":                              "not a known type",
		"A(bool[0] a)":                        "an array's length",
		"A(bool[]x a)":                        "an array's length",
		chainOfStructs(maxStructs+1, "S%d a"): "more than 256 structs",
		"A(bool " + strings.Repeat("a", maxTypeText) + ")": "more than 1048576 bytes",
		"A(" + strings.Repeat("a ", maxTypeText/2-2) + ")": "not a known type",
	} {
		_, err := ParseStruct(encoded)
		wantError(t, encoded, err, want)
	}
}

// chainOfStructs gives each struct but the last the same members, which refer to the next by its number.
func chainOfStructs(count int, members string) (encoded string) {
	for i := range count - 1 {
		encoded += fmt.Sprintf("S%d(", i) + fmt.Sprintf(members, i+1) + ")"
	}
	return encoded + fmt.Sprintf("S%d(bool a)", count-1)
}

func FuzzParseFunction(f *testing.F) {
	f.Add("function f(address payable to, tuple(uint a, bytes[2] b)[] calldata c) external returns (bool);")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := ParseFunction(text)
		if err != nil {
			return
		}
		if again := mustFunction(t, parsed.Signature); again.Signature != parsed.Signature || again.Inputs.headSize != parsed.Inputs.headSize {
			t.Fatalf("%s is read as %s", parsed.Signature, again.Signature)
		}
	})
}
