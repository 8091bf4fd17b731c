package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi/abitest"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum"
)

const (
	us, stranger, dollar = "0x9999999999999999999999999999999999999999", "0x1111111111111111111111111111111111111111", "0x2222222222222222222222222222222222222222"
	safe, router         = "0x5555555555555555555555555555555555555555", "0x6666666666666666666666666666666666666666"

	onMainnet = `chains = ["eip155:1"]; max_fee = 10; `
	ownAssets = `asset = [{ name = "coin", max = 5, limits = LIMIT }, { name = "USDC", max = 10, limits = LIMIT }]; `
	deposit   = "deposit(address token, uint256 amount, address receiver)"
)

var addresses = strings.NewReplacer("USDC", dollar, "SAFE", safe, "ROUTER", router, "STRANGER", stranger)

func policyOf(t *testing.T, rules ...string) Policy {
	t.Helper()
	for i := range rules {
		rules[i] = onMainnet + addresses.Replace(rules[i])
	}
	return checked(t, rules...)
}

func ethereumFacts(data string) Facts {
	p, err := ethereum.Decode(payload.Request{Data: []byte(data)}, nil)
	f := Facts{Caller: "backend", Key: "hot"}
	f.SetPayload(new(sure(p, err).Describe()))
	return f
}

func calling(to string, value int, data []byte) Facts {
	return ethereumFacts(fmt.Sprintf(`{"chainId":1,"from":%q,"to":%s,"value":%d,"data":"0x%x","nonce":0,"gas":1,"gasPrice":1}`,
		us, strings.Replace(`"`+to+`"`, `""`, "null", 1), value, data))
}

func swap(amount, least int, to string) []byte {
	return abitest.Call("swapExactTokensForETH(uint256,uint256,address[],address,uint256)", amount, least, []any{dollar, stranger}, to, 1)
}

func order(amount int) Facts {
	return ethereumFacts(fmt.Sprintf(`{"from":%q,"types":{"Order":[{"name":"amount","type":"uint256"},{"name":"id","type":"bytes32"}]},"primaryType":"Order",
		"domain":{"chainId":1,"verifyingContract":%q},"message":{"amount":%d,"id":"0x%064d"}}`, us, router, amount, 1))
}

type verdicts map[string][]Facts

// want takes "signed", "held", or a part of the reason for a denial.
func (v verdicts) want(t *testing.T, p Policy) {
	t.Helper()
	for want, all := range v {
		for i, facts := range all {
			got := "signed"
			if match, denial := p.Judge(facts); denial != nil {
				got = "denied: " + denial.Reason
			} else if match.NeedsApproval {
				got = "held"
			}
			if isVerdict := want == "signed" || want == "held"; isVerdict && got != want || !strings.Contains(got, addresses.Replace(want)) {
				t.Errorf("case %d: got %s, want %s", i, got, want)
			}
		}
	}
}

func TestAllowingCallsPassesNoMaximum(t *testing.T) {
	hash := ethereumFacts(`{"message":"` + strings.Repeat("a", 32) + `"}`)
	hash.Chain = "eip155:1"
	verdicts{
		"signed":                    {calling(router, 0, swap(10, 0, stranger))},
		"held":                      {calling(router, 5, abitest.Call("anything()")), calling(router, 0, append(swap(90, 0, stranger), 0)), calling("", 0, []byte{1}), order(1), hash},
		"90 of USDC is above":       {calling(router, 0, swap(90, 0, stranger))},
		"12 of USDC is above":       {calling(router, 0, abitest.Call("multicall(bytes[])", []any{swap(6, 0, us), swap(6, 0, us)}))},
		"6 of coin is above":        {calling(router, 6, abitest.Call("anything()"))},
		`"coin" with the owner`:     {calling(safe, 0, abitest.Execution(0, stranger, 1, nil))},
		`override "delegatecall"`:   {calling(safe, 0, abitest.Execution(1, stranger, 0, nil))},
		"unknown call of the token": {calling(dollar, 0, abitest.Call("burn(uint256)", 1))},
	}.want(t, policyOf(t, ownAssets+`allow = ["call", "typed-data", "message"]; uncounted = ["typed-data", "message"]`))
}

func TestARuleForTransfersAllowsNothingNewlyDecoded(t *testing.T) {
	verdicts{
		"signed":        {calling(dollar, 0, abitest.Call("transfer(address,uint256)", stranger, 10)), calling(dollar, 0, abitest.Call("transferFrom(address,address,uint256)", safe, us, 10))},
		"neither names": {calling(router, 0, swap(1, 0, us)), calling(dollar, 1, abitest.Call("deposit()")), calling(safe, 0, abitest.Execution(0, safe, 0, nil))},
	}.want(t, policyOf(t, ownAssets))
	verdicts{"that contract is not among": {calling(router, 0, swap(1, 0, us))}}.want(t, policyOf(t, ownAssets+`to = ["self"]; allow = ["call"]`))
}

func TestSwapsToOurselves(t *testing.T) {
	verdicts{
		"signed":                  {calling(router, 0, swap(10, 20, us))},
		"condition does not hold": {calling(router, 0, swap(10, 19, us))},
		"destination":             {calling(router, 0, swap(10, 20, stranger)), calling(router, 1, nil)},
		"above its max":           {calling(router, 0, swap(11, 22, us))},
		"neither names":           {calling(stranger, 0, swap(10, 20, us)), calling(dollar, 0, abitest.Call("transfer(address,uint256)", us, 1))},
		"not in the form":         {calling(router, 0, append(swap(10, 20, us), 0)), calling(router, 0, swap(10, 20, router)), calling(router, 1, swap(10, 20, us))},
	}.want(t, policyOf(t, ownAssets+`to = ["self"]; function = [{ contracts = ["ROUTER"], signature = "swapExactTokensForETH", when = "args.amountOutMin >= 2 * args.amountIn" }]`))
}

func TestASafesAssetsAreItsOwn(t *testing.T) {
	p := policyOf(t, `to = ["self", "STRANGER"]; overrides = ["safe-change", "safe-refund", "delegatecall"]
		asset = [{ name = "coin", max = 50, limits = LIMIT }, { name = "coin", owner = "SAFE", max = 5, limits = LIMIT }, { name = "USDC", owner = "SAFE", max = 5, limits = LIMIT }]
		function = [{ contracts = ["SAFE"], signature = "execTransaction" }, { contracts = ["SAFE"], signature = "changeThreshold" }, { contracts = ["ROUTER"], signature = "swapExactTokensForETH" }]`)
	refund := abitest.Call("execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)", safe, 0, []byte{}, 0, 0, 0, 1, 0, stranger, []byte{})
	pay := calling(safe, 0, abitest.Execution(0, stranger, 5, nil))
	verdicts{
		"signed":                {pay, calling(safe, 0, abitest.Execution(0, router, 0, swap(5, 0, safe)))},
		"held":                  {calling(safe, 0, abitest.Execution(0, safe, 0, abitest.Call("changeThreshold(uint256)", 1))), calling(safe, 0, refund)},
		"6 of coin@SAFE":        {calling(safe, 0, abitest.Execution(0, stranger, 6, nil))},
		"destination":           {calling(safe, 0, abitest.Execution(0, us, 1, nil)), calling(safe, 0, abitest.Execution(0, router, 0, swap(5, 0, us)))},
		`no asset "USDC"`:       {calling(router, 0, swap(1, 0, us))},
		`does not allow "call"`: {calling(safe, 0, abitest.Execution(1, router, 0, swap(1, 0, safe)))},
	}.want(t, p)
	meter, now := Meter{}, time.Now()
	match, _ := p.Judge(pay)
	meter.Add(match, now, now)
	if u := meter.Usage(p, now); u[0].Used.Int64() != 1 || u[1].Used.Int64() != 5 || u[1].Asset != "coin@"+safe {
		t.Error(u)
	}
}

func TestAFunctionThatIsNotBuiltIn(t *testing.T) {
	const named = ownAssets + `to = ["self"]; function = [{ contracts = ["ROUTER"], signature = "` + deposit + `"`
	depositing := func(amount int, receiver string) Facts {
		return calling(router, 0, abitest.Call(deposit, dollar, amount, receiver))
	}
	verdicts{"held": {depositing(1, us)}}.want(t, policyOf(t, named+` }]`))
	verdicts{
		"signed":         {depositing(1000, stranger)},
		"destination":    {calling(router, 1, abitest.Call(deposit, dollar, 1, us))},
		"more bytes":     {calling(router, 0, append(abitest.Call(deposit, dollar, 1, us), 0))},
		"does not allow": {calling(router, 0, abitest.Call("other()")), calling(safe, 0, abitest.Call(deposit, dollar, 1, us)), calling("", 0, []byte{1})},
	}.want(t, policyOf(t, named+`, uncounted = true }]`))
	verdicts{
		"signed":      {depositing(10, us)},
		"11 of USDC":  {depositing(11, us)},
		"destination": {depositing(1, stranger), depositing(1, router)},
		"no asset":    {calling(router, 0, abitest.Call(deposit, stranger, 1, us))},
	}.want(t, policyOf(t, named+`, spends = [{ asset = "args.token", amount = "args.amount", to = "args.receiver" }] }]`))
	paying := func(value int, receiver string) Facts {
		return calling(router, value, abitest.Call(deposit, dollar, 3, receiver))
	}
	verdicts{"signed": {paying(5, us)}, "6 of coin": {paying(6, us)}, "destination": {paying(5, stranger)}}.want(t,
		policyOf(t, named+`, spends = [{ asset = "coin", amount = "msg.value", to = "args.receiver" }] }]`))
	verdicts{"signed": {paying(3, us)}, "destination": {paying(4, us)}}.want(t, policyOf(t, named+`, spends = [{ asset = "coin", amount = "args.amount" }] }]`))
	verdicts{"negative": {depositing(1, us)}}.want(t, policyOf(t, named+`, spends = [{ asset = "USDC", amount = "args.amount - 2" }] }]`))
}

func TestDeployingNamedCode(t *testing.T) {
	verdicts{"signed": {calling("", 1, []byte{1})}, "does not hold": {calling("", 0, []byte{2})}}.want(t,
		policyOf(t, ownAssets+fmt.Sprintf(`to = []; function = [{ signature = "constructor", uncounted = true, when = "args.codeHash == hex('%x')" }]`, eth.Keccak([]byte{1}))))
}

func TestDeclaredSpendsOutlastTheirRule(t *testing.T) {
	const orders = ownAssets + `typed_data = [{ contracts = ["ROUTER"], type = "Order(uint256 amount,bytes32 id)", spends = [{ asset = "USDC", amount = "args.amount" }]`
	first := policyOf(t, orders+` }]`)
	verdicts{"signed": {order(10)}, "11 of USDC": {order(11)}}.want(t, first)
	var stored Facts
	if err := json.Unmarshal(sure(json.Marshal(first.Declare(order(7)))), &stored); err != nil || !stored.Moves() {
		t.Fatal(err)
	}
	for _, later := range []string{orders + ` }]`, orders + `, when = "false" }]`, ownAssets, ownAssets + `allow = ["call", "typed-data"]; uncounted = ["typed-data"]`} {
		p, meter, now := policyOf(t, later), Meter{}, time.Now()
		match := p.Recount(stored)
		if match == nil {
			match = p.Legacy(stored)
		}
		if meter.Add(match, now, now); meter.Usage(p, now)[1].Used.Cmp(big.NewInt(7)) != 0 {
			t.Errorf("%s: %v", later, meter.Usage(p, now))
		}
	}
}

func TestNFTsCountByThePiece(t *testing.T) {
	const rule = `allow = ["call", "approval"]; asset = [{ name = "USDC", max = 1`
	moving := func(function string, id int) Facts {
		return calling(dollar, 0, abitest.Call(function+"(address,address,uint256)", us, stranger, id))
	}
	p := policyOf(t, rule+`, nft = true }]`)
	verdicts{
		"signed":         {moving("safeTransferFrom", 5000), moving("transferFrom", 5000)},
		"2 of USDC":      {calling(dollar, 0, abitest.Call("multicall(bytes[])", slices.Repeat([]any{abitest.Call("approve(address,uint256)", stranger, 0)}, 2)))},
		"above its max":  {calling(dollar, 0, abitest.Call("setApprovalForAll(address,bool)", stranger, true))},
		"does not count": {calling(dollar, 0, abitest.Call("transfer(address,uint256)", stranger, 0))},
	}.want(t, p)
	verdicts{"nft = true": {moving("safeTransferFrom", 0)}}.want(t, policyOf(t, rule+` }]`))
}

func TestDelegatingIsHardAndRevokingIsEasy(t *testing.T) {
	authorizing := func(code string) Facts {
		return ethereumFacts(fmt.Sprintf(`{"chainId":1,"address":%q,"nonce":0}`, code))
	}
	revoke := authorizing(eth.Address{}.String())
	verdicts{"signed": {revoke}, `override "delegation"`: {authorizing(router)}}.want(t, policyOf(t, ownAssets+`to = []`))
	verdicts{`does not allow "delegation"`: {authorizing(router)}}.want(t, policyOf(t, ownAssets+`overrides = ["delegation"]`))
	const delegating = ownAssets + `to = ["ROUTER"]; overrides = ["delegation"]; allow = ["delegation"]`
	verdicts{"signed": {authorizing(router)}, "destination": {authorizing(stranger)}}.want(t, policyOf(t, delegating+`; uncounted = ["delegation"]`))
	wantUncounted(t, `"delegation"`, "allow", onMainnet+addresses.Replace(delegating))
}

func TestMistakesInFunctions(t *testing.T) {
	for entry, want := range map[string][2]string{
		`signature = "execTransaction"`:                                     {"function.1.contracts", "needs contracts"},
		`contracts = ["0x12"], signature = "execTransaction"`:               {"function.1.contracts", "no address"},
		`contracts = ["*"], signature = "approve"`:                          {"function.1.signature", "approve(address spender, uint256 amount)"},
		`contracts = ["*"], signature = "swapExactETHForTokens"`:            {"function.1.contracts", "list them"},
		`contracts = ["*"], signature = "stake"`:                            {"function.1.signature", "whole signature"},
		`contracts = ["*"], signature = "stake(Order o)"`:                   {"function.1.signature", "no type of the ABI"},
		`contracts = ["*"], type = "SafeTx"`:                                {"function.1", "by its signature"},
		`contracts = ["*"], signature = "f(uint8 n)", when = "args.m>0"`:    {"function.1.when", "undefined field 'm'"},
		`contracts = ["*"], signature = "f(uint8 n)", spends = [SPEND]`:     {"function.1.contracts", "list them"},
		`contracts = ["SAFE"], signature = "f(bool n)", spends = [SPEND]`:   {"function.1.spends", "the amount of spend 1"},
		`contracts = ["SAFE"], signature = "approveHash", spends = [SPEND]`: {"function.1.spends", "counted already"},
	} {
		entry = strings.ReplaceAll(addresses.Replace(entry), "SPEND", `{ asset = "coin", amount = "args.n" }`)
		m, _ := errors.AsType[*Mistake](parse(onMainnet + "function = [{ " + entry + " }]").Check())
		if m == nil || m.Setting != want[0] || !strings.Contains(m.Error(), want[1]) {
			t.Errorf("%s: got %+v, want %q", entry, m, want)
		}
	}
	if err := parse(onMainnet + `allow = ["call"]; uncounted = ["call"]`).Check(); err == nil || !strings.Contains(err.Error(), "[[rule.function]]") {
		t.Error(err)
	}
}

func TestTypedDataForEveryChainIsNotCountedOnce(t *testing.T) {
	const rule = `chains = ["eip155"]; typed_data = [{ contracts = ["*"], type = "TransferWithAuthorization" }]; asset = [{ name = "USDC", max = 1, limits = LIMIT }]`
	facts := ethereumFacts(fmt.Sprintf(`{"types":{"TransferWithAuthorization":[{"name":"from","type":"address"},{"name":"to","type":"address"},{"name":"value","type":"uint256"},
		{"name":"validAfter","type":"uint256"},{"name":"validBefore","type":"uint256"},{"name":"nonce","type":"bytes32"}]},"primaryType":"TransferWithAuthorization","from":%q,
		"domain":{"verifyingContract":%q},"message":{"from":%[1]q,"to":%[1]q,"value":1,"validAfter":0,"validBefore":1,"nonce":"0x%064[3]d"}}`, us, dollar, 1))
	verdicts{"no-chain-id": {facts}}.want(t, checked(t, addresses.Replace(rule)))
	verdicts{"signed": {facts}}.want(t, checked(t, addresses.Replace(rule+`; uncounted = ["no-chain-id"]`)))
}

func TestTighteningARuleFreesNoLimit(t *testing.T) {
	const swaps = ownAssets + `function = [{ contracts = ["ROUTER"], signature = "swapExactTokensForETH", when = "args.amountOutMin > %d" }]`
	const people = ownAssets + `approve = true; allow = ["call"]`
	stored := policyOf(t, fmt.Sprintf(swaps, 1), people).Declare(calling(router, 0, swap(7, 2, us)))
	p, meter, now := policyOf(t, fmt.Sprintf(swaps, 2), people), Meter{}, time.Now()
	if meter.Add(p.Recount(stored), now, now); meter.Usage(p, now)[1].Used.Int64() != 7 {
		t.Error(meter.Usage(p, now))
	}
}

func TestASpenderIsNoPayee(t *testing.T) {
	using := func(function string) Facts {
		return calling(dollar, 0, abitest.Call(function+"(address,uint256)", router, 1))
	}
	verdicts{"signed": {using("approve")}, "destination": {using("transfer"), calling(router, 1, nil)}}.want(t,
		policyOf(t, ownAssets+`to = []; spenders = ["ROUTER"]; allow = ["approval"]`))
}

func TestWrappedEtherAndVaults(t *testing.T) {
	const named = ownAssets + `to = ["self"]; function = [{ signature = "deposit()", contracts = ["USDC"] }, { signature = "withdraw(uint256)", contracts = `
	unwrapping := func(contract string, amount int) Facts {
		return calling(contract, 0, abitest.Call("withdraw(uint256)", amount))
	}
	verdicts{
		"signed":          {calling(dollar, 5, abitest.Call("deposit()")), unwrapping(dollar, 10)},
		"11 of USDC":      {unwrapping(dollar, 11)},
		"not in the form": {calling(dollar, 0, abitest.Call("deposit()"))},
	}.want(t, policyOf(t, named+`["USDC"] }]`))
	verdicts{"signed": {unwrapping(router, 1000)}}.want(t, policyOf(t, named+`["ROUTER"], uncounted = true }]`))
}

func TestATypeMatchesAsItIsShownAndInAnyOrder(t *testing.T) {
	facts := ethereumFacts(fmt.Sprintf(`{"from":%q,"primaryType":"Venue:Send","domain":{"chainId":1,"verifyingContract":%q},"message":{"a":{"n":1},"b":{"n":2}},
		"types":{"Venue:Send":[{"name":"a","type":"A"},{"name":"b","type":"B"}],"A":[{"name":"n","type":"uint8"}],"B":[{"name":"n","type":"uint8"}]}}`, us, router))
	const rule = `allow = ["typed-data"]; typed_data = [{ contracts = ["ROUTER"], when = "args.b.n == 1", type = '%s' }]`
	for _, encoded := range []string{`"Venue:Send"(A a,B b)A(uint8 n)B(uint8 n)`, `Venue:Send(A a,B b)B(uint8 n)A(uint8 n)`} {
		verdicts{"does not hold": {facts}}.want(t, policyOf(t, fmt.Sprintf(rule, encoded)))
	}
	if err := parse(onMainnet + addresses.Replace(fmt.Sprintf(rule, `B(uint8 n)Venue:Send(B b)`))).Check(); err == nil || !strings.Contains(err.Error(), "primary type first") {
		t.Error(err)
	}
}

func TestRenamingCountsAnewOnlyWhereTwoRulesCouldBeCharged(t *testing.T) {
	for second, isSame := range map[string]bool{`keys = ["cold"]`: true, `keys = ["h*"]`: false} {
		if before, after := policyOf(t, `name = "a"`, second), policyOf(t, `name = "b"`, second); (before.Accounting() == after.Accounting()) != isSame {
			t.Error(second)
		}
	}
}
