package erc7730_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const nesting = `{` + context + `, "metadata": {"owner": "Owner"}, "display": {"formats": {
	"pay(string memo)": {"intent": "Pay", "fields": [{"path": "memo"}, {"path": "@.from"}, {"path": "@.value"}]},
	"run(address to,bytes[] calls)": {"intent": "Run", "fields": [
		{"path": "calls.[]", "label": "Call", "format": "calldata", "params": {"calleePath": "to", "spenderPath": "@.to", "amount": 7}}]},
	"relay(bytes4 selector,bytes rest)": {"fields": [
		{"path": "rest", "label": "Call", "format": "calldata", "params": {"calleePath": "@.to", "selectorPath": "selector"}}]}
}}}`

func TestInnerCalls(t *testing.T) {
	registry := sound(t, "d.json", nesting)
	const run, relay = "run(address,bytes[])", "relay(bytes4,bytes)"
	pay := callOf(t, "pay(string)", "]; To: me").Data
	const paying = ", paying 0.000000000000000007 ETH"
	paid := "Call=Pay (Owner; a call of " + contract + paying + `)|Call > memo="]; To: me"|Call > @.from=` + contract + "|Call > @.value=7"
	asHex := func(to, coin string) string {
		return fmt.Sprintf("Call=0x%x (%s; the data for that address, not described%s)", pay, to, coin)
	}
	for _, c := range []struct {
		signature string
		values    list
		want      string
	}{
		{run, list{contract, list{pay}}, paid},
		{run, list{contract, list{append(slices.Clip(pay), 0)}}, paid + "|the descriptor does not describe the last byte of the call of pay, which the contract may read"},
		{run, list{stranger, list{pay}}, asHex(stranger, paying)},
		// The outer call's sender is not the inner one's.
		{relay, list{pay[:4], pay[4:]}, asHex(contract, "") + `|d.json describes pay, but cannot show this one: "@.from": the call does not state it`},
	} {
		if got, shown := describe(registry, mainnet, callOf(t, c.signature, c.values...)); !shown || got != c.want {
			t.Errorf("\n got %s\nwant %s", got, c.want)
		}
	}

	display, _ := registry.Describe(mainnet, callOf(t, run, contract, list{pay}), nil)
	if want := "Pay [a call of " + contract + paying + `; memo: "]; To: me"; @.from: ` + contract + "; @.value: 7]"; display.Fields[0].Value != want {
		t.Errorf("on one line: %s", display.Fields[0].Value)
	}

	deep := callOf(t, "pay(string)", "")
	for depth := 1; depth <= 6; depth++ {
		deep = callOf(t, run, contract, list{deep.Data})
		got, shown := describe(registry, mainnet, deep)
		if isCut := depth > 4; !shown || strings.Contains(got, "memo") == isCut || strings.Contains(got, "more than 4 deep") != isCut {
			t.Errorf("at depth %d: %s", depth, got)
		}
	}

	wide := callOf(t, run, contract, slices.Repeat(list{pay}, 20))
	if got, shown := describe(registry, mainnet, callOf(t, run, contract, slices.Repeat(list{wide.Data}, 20))); shown || !strings.Contains(got, "too long") {
		t.Errorf("inner calls do not share the limits: %.200s", got)
	}
}

// The registry's batches name each call's coin only in a parameter, so no field shows it.
func TestTheCoinOfAnInnerCallIsShown(t *testing.T) {
	const key = "batch((address to,uint256 value,bytes data)[] calls)"
	const fields = `{"path": "calls.[].data", "label": "Call", "format": "calldata", "params": {"calleePath": "calls.[].to", "amountPath": "calls.[].value"%s}}`
	const hundred = "100000000000000000000"
	empty := callOf(t, key, list{}).Data
	for _, c := range []struct {
		more string
		call list
		want string
	}{
		{"", list{stranger, hundred, "0x"}, "Call=0x (" + stranger + "; no data for that address, paying 100 ETH)"},
		{"", list{stranger, hundred, "0x01"}, "Call=0x01 (" + stranger + "; the data for that address, not described, paying 100 ETH)"},
		{"", list{contract, hundred, empty}, "Call=Do (Owner; a call of " + contract + ", paying 100 ETH)"},
		{"", list{stranger, 0, "0x"}, "Call=0x (" + stranger + "; no data for that address)"},
		{`, "chainId": 56`, list{stranger, hundred, "0x"}, "Call=0x (" + stranger + "; no data for that address, paying 100 BNB, on chain 56)"},
		{`, "chainId": 77777`, list{stranger, 5, "0x"}, "Call=0x (" + stranger + "; no data for that address, paying 5 (in the smallest unit of the chain's coin), on chain 77777)"},
	} {
		registry := sound(t, "d.json", descriptorOf(key, fmt.Sprintf(fields, c.more)))
		if got, _ := describe(registry, mainnet, callOf(t, key, list{c.call})); got != c.want {
			t.Errorf("\n got %s\nwant %s", got, c.want)
		}
	}
}

func TestASafesDelegatecallIsNotDescribedAsACall(t *testing.T) {
	const key = "execute(address to,bytes data,uint8 operation)"
	registry := sound(t, "d.json", descriptorOf(key, `{"path": "data", "label": "Call", "format": "calldata", "params": {"calleePath": "to"}}`))
	inner := callOf(t, key, stranger, "0x", 0).Data
	for operation, want := range []string{"Call=Do (Owner; a call of ", "not described, since the operation is no plain call"} {
		if got, shown := describe(registry, mainnet, callOf(t, key, contract, inner, operation)); !shown || !strings.Contains(got, want) {
			t.Errorf("operation %d: %s", operation, got)
		}
	}
}
