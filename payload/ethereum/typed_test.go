package ethereum

import (
	"fmt"
	"strings"
	"testing"
)

func TestRangeOfEveryIntegerType(t *testing.T) {
	for size := 1; size <= 32; size++ {
		ones, zeros := strings.Repeat("ff", size-1), strings.Repeat("00", size-1)
		signed, unsigned := fmt.Sprint("int", 8*size), fmt.Sprint("uint", 8*size)
		for _, c := range [][3]string{
			{unsigned, "0xff" + ones, "0x100" + zeros}, {unsigned, "0", "-1"},
			{signed, "0x7f" + ones, "0x80" + zeros}, {signed, "-0x80" + zeros, "-0x" + ("80" + zeros)[:2*size-1] + "1"},
		} {
			mustDecode(t, oneValue(c[0], `"`+c[1]+`"`))
			wantRefusals(t, map[string]string{"is not between": oneValue(c[0], `"`+c[2]+`"`)})
		}
	}
}

func TestTypedDataRefusals(t *testing.T) {
	order := func(changes object) string { return typed("Order", []string{"uint8 x"}, `{"x":1}`, changes) }
	domainOf := func(name, kind string) object {
		return object{"types": object{"Order": []any{}, domainType: []object{{"name": name, "type": kind}}}}
	}
	manyTypes := object{}
	for i := range maxStructs + 1 {
		manyTypes[fmt.Sprint("T", i)] = []any{}
	}
	wantRefusals(t, map[string]string{
		"chainId must have the type uint256": order(domainOf("chainId", "string")),
		"domain: it is missing":              order(object{"domain": absent{}}),
		"from: it is " + owner:               order(object{"from": owner}),
		`primaryType: "Other"`:               order(object{"primaryType": "Other"}),
		"types: there are 65":                order(object{"types": manyTypes}),
		"message.x: it is missing":           oneValue("Order", "null"),
		"message.x: it must be true":         oneValue("bool", `"false"`),
		"message.x: it must be a string":     oneValue("string", "1"),
		"message.x: it has 1 bytes":          oneValue("bytes2", `"0x01"`),
		"message.x: it has 3 bytes":          oneValue("bytes2", `"0x010203"`),
		"must be a string of 0x":             oneValue("bytes", `"abcd"`),
		"message.x[0]: it has 1 items":       oneValue("uint8[2][1]", "[[1]]"),
		"message.x: it must be an array":     oneValue("uint8[]", `"1"`),
		`the type "uint" is neither`:         oneValue("uint", "1"),
		`the type "int7" is neither`:         oneValue("int7", "1"),
		`the type "uint264" is neither`:      oneValue("uint264", "1"),
		`the type "bytes33" is neither`:      oneValue("bytes33", "1"),
		`the type "uint8[01]" is neither`:    oneValue("uint8[01]", "[1]"),
		`the type "Missing[]" is neither`:    oneValue("Missing[]", "[]"),
		"types.address: a struct's name":     typed("address", []string{"uint8 x"}, `{"x":1}`, nil),
		`"x,uint8 y" holds a comma`:          typed("Order", []string{"uint8 x,uint8 y"}, `{"x,uint8 y":1}`, nil),
		"the member x is declared twice":     typed("Order", []string{"uint8 x", "uint8 x"}, `{"x":1}`, nil),
		`message.x: \ud800 is half`:          oneValue("string", `"\ud800"`),
	})
	mustDecode(t, oneValue("string", `"\ud83d\ude00 \ufffd \\ud800"`))
}

func TestEveryValueIsShown(t *testing.T) {
	s := mustDecode(t, typed("Order", []string{"string memo", "int8 n", "Order[] parts"},
		`{"parts":[{"memo":"","n":"-0x10","parts":[]}],"n":1,"memo":"a\nb"}`, nil)).Describe()
	want := `{type Order(string memo,int8 n,Order[] parts)} {domain.name "Shop"} {domain.chainId 10} {domain.verifyingContract ` + token + `} ` +
		`{message.memo "a\nb"} {message.n 1} {message.parts[0].memo ""} {message.parts[0].n -16} {message.parts[0].parts []}`
	if got := fmt.Sprint(s.Lines); !strings.Contains(got, want) || s.Chain != "eip155:10" || s.Fee != nil {
		t.Fatal(got, s.Chain, s.Fee)
	}
}

func permit(value string, changes object) string {
	return typed("Permit", []string{"address owner", "address spender", "uint256 value", "uint256 nonce", "uint256 deadline"},
		fmt.Sprintf(`{"owner":%q,"spender":%q,"value":%s,"nonce":0,"deadline":1}`, owner, payee, value), changes)
}

func TestEffectsOfMessages(t *testing.T) {
	const data, message = "typed-data <nil> of '' to 'token'", "message <nil> of '' to ''"
	hash := `"0x` + strings.Repeat("ab", 32) + `"`
	nested := object{"types": object{"Order": []object{{"name": "x", "type": "Part"}}, "Part": []object{{"name": "h", "type": "bytes32"}}}}
	for _, c := range [][3]string{
		{oneValue("bool", "true"), data, ""},
		{oneValue("bytes32", hash), data + "; call <nil> of '' to 'token'", "the hash of an unknown order"},
		{oneValue("bytes32[1]", "["+hash+"]"), data + "; call <nil> of '' to 'token'", "the hash of an unknown order"},
		{oneValue("bytes20", hash[:43]+`"`), data + "; call <nil> of '' to 'token'", "the hash of an unknown order"},
		{typed("Agent", []string{"string source", "bytes32 id"}, `{"source":"a","id":`+hash+`}`, nil), data + "; call <nil> of '' to 'token'", "the hash of an unknown order"},
		{typed("Order", nil, `{"x":{"h":`+hash+`}}`, nested), data + "; call <nil> of '' to 'token'", "the hash of an unknown order"},
		{oneValue("uint256", hash), data + "; call <nil> of '' to 'token'", "the hash of an unknown order"},
		{oneValue("int256", `"-`+strings.Repeat("7", 70)+`"`), data + "; call <nil> of '' to 'token'", "the hash of an unknown order"},
		{oneValue("string", hash), data + "; call <nil> of '' to 'token'", "the hash of an unknown order"},
		{oneValue("bytes16[2]", "["+hash[:35]+`",`+hash[:35]+`"]`), data + "; call <nil> of '' to 'token'", "the hash of an unknown order"},
		{`{"message":` + hash + `}`, message + "; call <nil> of '' to ''", "the hash of an unknown order"},
		{oneValue("uint256", hash[:35]+`"`), data, ""},
		{oneValue("uint256", maxWord.String()), data, ""}, // as for no deadline
		{oneValue("int256", "-5"), data, ""},
		{oneValue("string", `"`+owner+`"`), data, ""},
		{`{"message":"Sign in with the nonce ` + hash[1:] + `}`, message, ""},
		{typed("Order", []string{"bool x"}, `{"x":true}`, object{"domain": object{"chainId": 1, "verifyingContract": token, "salt": hash[1:67]}}), data, ""},
		{permit("5", nil), data + "; approval 5 of 'token' to 'payee'", "PERMIT"},
		{permit(maxWord.String(), nil), data + "; approval " + maxWord.String() + " of 'token' to 'payee'", "UNLIMITED"},
		// An approval without an asset would read as one of the chain's coin.
		{permit("5", object{"domain": object{}}), "typed-data <nil> of '' to ''; call <nil> of '' to ''", "names no chain"},
		{typed("PermitAll", []string{"bool x"}, `{"x":true}`, nil), data + "; call <nil> of '' to 'token'", "PERMIT"},
		{typed("Order", []string{"bool spender"}, `{"spender":true}`, nil), data + "; call <nil> of '' to 'token'", "PERMIT"},
		// A token that takes permits often takes this too, and runs the bytes as the signer's own call.
		{typed("MetaTransaction", []string{"uint256 nonce", "address from", "bytes functionSignature"},
			`{"nonce":0,"from":"`+owner+`","functionSignature":"0xa9059cbb"}`, nil), data + "; call <nil> of '' to 'token'", "not decoded"},
		{oneValue("bytes[]", `["0x01"]`), data + "; call <nil> of '' to 'token'", "not decoded"},
		{oneValue("bytes1", `"0x01"`), data, ""},
		{`{"message":"hello"}`, message, ""},
		{`{"message":"` + strings.Repeat("a", 32) + `"}`, message + "; call <nil> of '' to ''", "32 bytes"},
	} {
		wantSummary(t, c[0], c[1], c[2])
	}
}
