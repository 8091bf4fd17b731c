package contracts

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/eth"
	"github.com/tutti/tutti/internal/eth/abi"
	"github.com/tutti/tutti/internal/eth/abi/abitest"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum/internal/report"
)

// Addresses of digits alone are their own checksum form.
const (
	me, payee, token = "0x9999999999999999999999999999999999999999", "0x1111111111111111111111111111111111111111", "0x2222222222222222222222222222222222222222"
	theSafe, router  = "0x5555555555555555555555555555555555555555", "0x6666666666666666666666666666666666666666"
	zero             = "0x0000000000000000000000000000000000000000"
	batch14, batch15 = "0x9641d764fc13c8B624c04430C7356C1C7C8102e2", "0xA83c336B20401Af773B6219BA5027174338D1836"
)

var (
	encode, execution, packed = abitest.Call, abitest.Execution, abitest.Packed
	send                      = encode("transfer(address,uint256)", payee, 7)
	addOwner                  = encode("addOwnerWithThreshold(address,uint256)", payee, 1)
	short                     = strings.NewReplacer(me, "me", payee, "payee", token, "token", theSafe, "safe", router, "router", zero, "zero",
		multicall3Address, "multicall3", batch14, "batch", unlimited.String(), "all")
)

func addressOf(text string) eth.Address {
	a, err := eth.ParseAddress(text)
	if err != nil {
		panic(err)
	}
	return a
}

func describe(names payload.Names, to string, value int64, data []byte) payload.Summary {
	r := report.New("a test", big.NewInt(1), report.Viewer{Signer: new(addressOf(me)), Names: names})
	Call(r, addressOf(to), big.NewInt(value), data)
	return r.Finish()
}

// outcome is the effects, and then the overrides.
func outcome(s payload.Summary) string {
	var parts []string
	for _, e := range s.Effects {
		text := string(e.Action)
		if e.Amount != nil {
			text += " " + e.Amount.String()
		}
		if e.NFT {
			text += " nft"
		}
		if e.Owner != "" {
			text += " of " + e.Owner
		}
		parts = append(parts, strings.Join(strings.Fields(text+" "+e.Asset+" > "+e.To), " "))
	}
	for _, w := range s.Warnings {
		if w.Override != "" {
			parts = append(parts, "!"+w.Override)
		}
	}
	return short.Replace(strings.Join(parts, "; "))
}

func multi(calls ...[]byte) []byte { return encode("multiSend(bytes)", slices.Concat(calls...)) }

func TestEffectsOfCalls(t *testing.T) {
	const (
		swapIn   = "(uint256,uint256,address[],address,uint256)"
		withCoin = "aggregate3Value((address,bool,uint256,bytes)[])"
		refund   = "execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)"
	)
	path, none := []any{token, payee}, []byte{}
	for _, c := range []struct {
		to    string
		value int64
		data  []byte
		want  string
	}{
		{token, 0, encode("transferFrom(address,address,uint256)", theSafe, payee, 7), "transfer 7 of safe token > payee"},
		{token, 0, encode("transferFrom(address,address,uint256)", me, payee, 7), "transfer 7 token > payee"},
		{token, 0, encode("increaseAllowance(address,uint256)", payee, 7), "approval 7 token > payee"},
		{token, 0, encode("permit(address,address,uint256,uint256,bool,uint8,bytes32,bytes32)", me, payee, 0, 0, true, 0, 0, 0), "approval all token > payee"},
		{token, 5, encode("deposit()"), "transfer 5 > token"},
		{token, 0, encode("deposit()"), "call > token"},
		{token, 0, encode("withdraw(uint256)", 5), "transfer 5 token > token"},
		{token, 0, encode("safeTransferFrom(address,address,uint256)", me, payee, 0), "transfer 1 nft token > payee"},
		{token, 0, encode("safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)", me, payee, []any{8, 9}, []any{2, 3}, none), "transfer 5 nft token > payee"},
		{token, 0, encode("safeBatchTransferFrom(address,address,uint256[],uint256[],bytes)", me, payee, []any{8}, []any{2, 3}, none), "call > token"},
		{token, 0, encode("setApprovalForAll(address,bool)", payee, true), "approval all nft token > payee"},
		{token, 0, encode("setApprovalForAll(address,bool)", payee, 2), "call > token"},
		{permit2Address, 0, encode("approve(address,address,uint160,uint48)", token, payee, 7, 0), "approval 7 token > payee"},
		{permit2Address, 0, encode("transferFrom((address,address,uint160,address)[])", []any{[]any{me, payee, 1, token}, []any{theSafe, me, 2, token}}),
			"transfer 1 token > payee; transfer 2 of safe token > me"},

		{router, 0, encode("swapExactTokensForETH"+swapIn, 90, 0, path, payee, 1), "transfer 90 token > payee"},
		{router, 0, encode("swapTokensForExactTokens"+swapIn, 1, 90, path, me, 1), "transfer 90 token > me"},
		{router, 4, encode("swapETHForExactTokens(uint256,address[],address,uint256)", 1, path, me, 1), "transfer 4 > me"},
		{router, 0, encode("swapExactTokensForETH"+swapIn, 90, 0, path[:1], payee, 1), "call > router"},
		{router, 0, encode("swapExactTokensForETH"+swapIn, 90, 0, path, router, 1), "call > router"},
		{router, 4, encode("swapExactTokensForETH"+swapIn, 90, 0, path, payee, 1), "call > router; transfer 4 > router"},

		{theSafe, 0, execution(0, payee, 50, none), "transfer 50 of safe > payee"},
		{theSafe, 3, execution(0, token, 0, send), "transfer 3 > safe; transfer 7 of safe token > payee"},
		{theSafe, 0, execution(0, theSafe, 0, none), ""},
		{theSafe, 0, execution(0, token, 0, encode("transferFrom(address,address,uint256)", me, payee, 7)), "transfer 7 token > payee"},
		{theSafe, 0, execution(0, router, 0, execution(0, payee, 5, none)), "transfer 5 of router > payee"},
		{theSafe, 0, execution(1, token, 9, send), "call > token; !delegatecall"},
		{theSafe, 0, execution(1, payee, 0, none), "call > payee; !delegatecall"},
		{theSafe, 0, encode("approveHash(bytes32)", 1), "call > safe; !delegatecall"},
		{batch14, 5, multi(packed(0, token, 5, encode("deposit()"))), "transfer 5 > batch; transfer 5 of batch > token"},
		{theSafe, 0, execution(2, token, 0, send), "call > safe; !delegatecall"},
		{theSafe, 0, append(execution(1, token, 0, send), 0), "call > safe; !delegatecall"},
		{theSafe, 0, encode("execTransactionFromModule(address,uint256,bytes,uint8)", token, 0, send, 1), "call > token; !delegatecall"},
		{theSafe, 0, execution(0, theSafe, 0, addOwner), "call > safe; !safe-change"},
		{theSafe, 0, execution(0, theSafe, 0, append(addOwner, 0)), "call > safe; !safe-change"},
		{theSafe, 0, execution(0, theSafe, 1, addOwner), "call > safe; transfer 1 of safe > safe; !safe-change"},
		{theSafe, 0, execution(0, theSafe, 0, encode("aSettingOfALaterVersion()")), "call > safe; !safe-change"},
		{theSafe, 0, encode(refund, payee, 1, none, 0, 0, 0, 1, token, payee, none), "transfer of safe token > payee; transfer 1 of safe > payee; !safe-refund"},
		{theSafe, 0, encode(refund, payee, 1, none, 0, 0, 0, 1, 0, 0, none), "transfer of safe >; transfer 1 of safe > payee; !safe-refund"},

		{theSafe, 0, execution(1, batch14, 0, multi(packed(0, payee, 1, none), packed(0, token, 0, send))), "transfer 1 of safe > payee; transfer 7 of safe token > payee"},
		{theSafe, 0, execution(1, batch14, 0, multi(packed(0, theSafe, 0, addOwner))), "call > safe; !safe-change"},
		{theSafe, 0, execution(1, batch14, 0, multi(packed(1, token, 0, send))), "call > token; !delegatecall"},
		{theSafe, 0, execution(1, batch14, 0, multi(packed(0, token, 0, send)[:100])), "call > batch; !delegatecall"},
		{theSafe, 0, execution(1, batch14, 0, send), "call > batch; !delegatecall"},
		{theSafe, 0, execution(1, batch14, 0, multi(packed(0, zero, 1, none))), "transfer 1 of safe > zero"},
		{theSafe, 0, execution(1, batch15, 0, multi(packed(0, zero, 0, addOwner))), "call > safe; !safe-change"},
		{theSafe, 0, execution(1, router, 0, multi(packed(0, token, 0, send))), "call > router; transfer 7 of safe token > payee; !delegatecall"},
		{theSafe, 0, execution(0, batch14, 0, multi(packed(0, token, 0, send))), "transfer 7 of batch token > payee"},

		{token, 0, encode("multicall(bytes[])", []any{send, send}), "transfer 7 token > payee; transfer 7 token > payee"},
		{token, 5, encode("multicall(bytes[])", []any{encode("deposit()")}), "transfer 5 > token; call > token"},
		{token, 5, encode("multicall(bytes[])", []any{encode("multicall(bytes[])", []any{encode("deposit()")})}), "transfer 5 > token; call > token"},
		{multicall3Address, 0, encode("aggregate((address,bytes)[])", []any{[]any{token, send}}), "transfer 7 of multicall3 token > payee"},
		{multicall3Address, 5, encode(withCoin, []any{[]any{payee, false, 2, none}, []any{router, false, 3, none}}), "transfer 2 > payee; transfer 3 > router"},
		{multicall3Address, 5, encode(withCoin, []any{[]any{payee, true, 5, none}}), "transfer 5 > multicall3; transfer 5 of multicall3 > payee"},
		{multicall3Address, 9, encode(withCoin, []any{[]any{payee, false, 5, none}}), "transfer 9 > multicall3; transfer 5 of multicall3 > payee"},
		{router, 5, encode(withCoin, []any{[]any{payee, false, 5, none}}), "transfer 5 > router; transfer 5 of router > payee"},
	} {
		if got := outcome(describe(nil, c.to, c.value, c.data)); got != c.want {
			t.Errorf("%.40x… to %s:\n got %s\nwant %s", c.data, short.Replace(c.to), got, c.want)
		}
	}
}

func TestNothingHidesBehindALimit(t *testing.T) {
	deep := execution(0, theSafe, 0, addOwner)
	for range maxDepth {
		deep = execution(0, theSafe, 0, deep)
	}
	filler := bytes.Repeat(packed(0, theSafe, 0, nil), maxInvocations)
	for _, data := range [][]byte{deep, execution(1, batch14, 0, multi(filler, packed(0, theSafe, 0, addOwner)))} {
		if got := outcome(describe(nil, theSafe, 0, data)); !strings.HasSuffix(got, "!delegatecall") || !strings.HasPrefix(got, "call") {
			t.Error(got)
		}
	}
	nested := encode("multicall(bytes[])", slices.Repeat([]any{send}, 600))
	nested = encode("multicall(bytes[])", append([]any{nested}, slices.Repeat([]any{send}, 600)...))
	if s := describe(nil, token, 0, nested); len(s.Invocations) > 1+maxInvocations {
		t.Errorf("%d calls", len(s.Invocations))
	}
	large := execution(1, batch14, 0, multi(bytes.Repeat(packed(0, token, 0, send), 1000)))
	if s := describe(nil, theSafe, 0, large); len(s.Effects) != 1000 || len(s.Warnings) != 0 {
		t.Errorf("%d effects, %v", len(s.Effects), s.Warnings)
	}
}

type names struct{}

func (names) Contact(chain, address string) (string, bool) {
	return "Ada", chain == "eip155:1" && address == payee
}

func (names) Token(chain, address string) (payload.Token, bool) {
	return payload.Token{Symbol: "USDC", Decimals: 6}, chain == "eip155:1" && address == token
}

func TestASafesBatchInWords(t *testing.T) {
	data := execution(1, batch14, 0, multi(packed(0, token, 0, encode("transfer(address,uint256)", payee, 1_020_350_000)), packed(0, theSafe, 0, addOwner)))
	s := describe(names{}, theSafe, 0, data)
	var lines []string
	for _, line := range s.Lines {
		lines = append(lines, line.Label+"|"+line.Text)
	}
	want := `calls|execTransaction on safe, read as a Safe
note|a safeTxHash covers the Safe's nonce, which is not in the call, so only typed data can show it
call 1|by safe: multiSend on batch, read as Safe's MultiSend
 call 2|by safe: transfer on USDC (token), read as an ERC-20 token
  sends|1,020.35 USDC (token) to Ada (payee)
 call 3|by safe: addOwnerWithThreshold on safe, read as a Safe's settings
  changes|the Safe's owners: it adds the owner Ada (payee), and then needs 1 of the owners`
	if got := short.Replace(strings.Join(lines, "\n")); got != want {
		t.Error(got)
	}
	if plain := describe(nil, theSafe, 0, data); outcome(plain) != outcome(s) {
		t.Errorf("names changed %s to %s", outcome(plain), outcome(s))
	}
}

func randomValue(t *abi.Type, random *rand.Rand) abi.Value {
	v := abi.Value{Type: t}
	switch t.Kind {
	case abi.Tuple:
		for _, field := range t.Fields {
			v.Items = append(v.Items, randomValue(field.Type, random))
		}
	case abi.Array:
		for range random.IntN(3) {
			v.Items = append(v.Items, randomValue(t.Elem, random))
		}
	case abi.Bytes, abi.String:
		v.Bytes = [][]byte{nil, send, packed(0, token, 0, send)}[random.IntN(3)]
	case abi.FixedBytes:
		v.Word[0] = 1
	default:
		v.Word[abi.WordSize-1] = byte(random.IntN(2))
	}
	return v
}

func TestEveryFormIsKnownAndOnlyInItsOwnEncoding(t *testing.T) {
	load()
	if len(table.bySelector) != len(table.calls) {
		t.Fatal("two forms share a selector")
	}
	random := rand.New(rand.NewPCG(19, 1))
	for _, f := range table.calls {
		isKnown := false
		for range 60 {
			data := slices.Concat(f.function.Selector[:], abi.Encode(randomValue(f.function.Inputs, random)))
			s := describe(names{}, router, map[bool]int64{true: 1}[f.isPayable], data)
			if text := fmt.Sprint(s.Lines, s.Warnings); strings.Contains(text, "%!") || strings.Contains(text, "missing") {
				t.Fatal(text)
			}
			isKnown = isKnown || s.Invocations[0].Known
			if longer := describe(nil, router, 0, append(data, make([]byte, abi.WordSize)...)); longer.Invocations[0].Known || longer.Effects[0].Action != payload.Call {
				t.Fatalf("%s is known with more bytes", f.text)
			}
		}
		if !isKnown {
			t.Errorf("%s is never known", f.text)
		}
	}
}

func TestKnownMultiSendsAreInChecksumForm(t *testing.T) {
	for text := range callOnly {
		if addressOf(text).String() != text {
			t.Error(text)
		}
	}
}

func FuzzCall(f *testing.F) {
	f.Add(send, int64(0))
	f.Add(execution(1, batch14, 0, multi(packed(0, payee, 1, nil), packed(0, theSafe, 0, addOwner))), int64(0))
	f.Add(encode("aggregate3Value((address,bool,uint256,bytes)[])", []any{[]any{token, false, 2, encode("multicall(bytes[])", []any{send})}}), int64(2))
	f.Fuzz(func(t *testing.T, data []byte, value int64) {
		s := describe(names{}, multicall3Address, max(value, 0), data)
		paid := new(big.Int)
		for _, e := range s.Effects {
			if e.Action == payload.Transfer && e.Asset == "" && e.Owner == "" && e.Amount != nil {
				paid.Add(paid, e.Amount)
			}
		}
		if paid.Cmp(big.NewInt(value)) < 0 {
			t.Fatalf("%v of %d wei are counted", paid, value)
		}
		for i, call := range s.Invocations {
			isFlagged := slices.ContainsFunc(s.Effects, func(e payload.Effect) bool { return e.Invocation == i+1 && e.Action == payload.Call })
			if !call.Known && !isFlagged {
				t.Fatalf("call %d is unknown, and has no such effect", i)
			}
			if f := formOfCall(call.Data); call.Known && len(call.Data) > 0 {
				if args, err := f.function.Decode(call.Data); err != nil || !bytes.Equal(abi.Encode(args), call.Data[abi.SelectorSize:]) {
					t.Fatalf("call %d is known, and does not encode to itself", i)
				}
			}
		}
	})
}
