package directory

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/ethereum"
	"github.com/tutti/tutti/payload/solana"
)

// outside is a payload of a kind that knows nothing of names.
type outside struct {
	payload.Payload
	summary payload.Summary
}

func (o outside) Describe() payload.Summary { return o.summary }

type meddler struct{ outside }

func (meddler) Explain(payload.Names) payload.Summary {
	return payload.Summary{Lines: []payload.Line{{Label: "new", Text: "words"}}, Fee: big.NewInt(0)}
}

func paying(chain, to, asset string) outside {
	return outside{summary: payload.Summary{Chain: chain, Effects: []payload.Effect{{Action: payload.Transfer, To: to, Asset: asset, Amount: big.NewInt(1_500_000)}}}}
}

func decode(t *testing.T, text string) payload.Payload {
	t.Helper()
	decoded, err := ethereum.Decode(payload.Request{Data: []byte(text)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func transfer(to string) string {
	return fmt.Sprintf("a9059cbb%064s%064x", strings.ToLower(to[2:]), 1_020_350_000)
}

func transaction(chain int, to, data string) string {
	return fmt.Sprintf(`{"chainId":%d,"nonce":0,"gas":90000,"gasPrice":1,"to":%q,"data":"0x%s"}`, chain, to, data)
}

func ownNames() *Directory {
	return New([]Contact{{"Alice", "", alice}}, Files{Registry: "testdata/registry"})
}

func wantWords(t *testing.T, s payload.Summary, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if words := fmt.Sprint(s.Lines, s.Warnings); !strings.Contains(words, want) {
			t.Errorf("%q is not in %s", want, words)
		}
	}
}

func TestNamesChangeWordsAlone(t *testing.T) {
	decoded := decode(t, transaction(1, dollar, transfer(alice)))
	s, plain := ownNames().Summarize(ethereum.Purpose, decoded), decoded.Describe()
	wantWords(t, s, "Alice ("+alice+")", "1,020.35 USDX", "[{intent by your own descriptor: Send dollars (Example Bank)}", "{field To: Alice ("+alice+")}", "USDX ("+dollar+")}")
	if s.Intent != "Send dollars" || len(s.Fields) != 2 {
		t.Errorf("%q, %v", s.Intent, s.Fields)
	}
	if s.Intent, s.Fields, s.Lines = "", nil, plain.Lines; !reflect.DeepEqual(s, plain) {
		t.Errorf("%+v differs from %+v", s, plain)
	}

	guarded := paying("other:1", "a", "")
	guarded.summary.Warnings = []payload.Warning{{Text: "beware", Override: "risk"}}
	want := guarded.summary
	want.Lines = []payload.Line{{Label: "new", Text: "words"}}
	if s := ownNames().Summarize("other", meddler{guarded}); !reflect.DeepEqual(s, want) {
		t.Errorf("an explainer has changed more than words: %+v", s)
	}
}

func TestARequestBringsNoNames(t *testing.T) {
	// It claims the listed token's name and other decimals, the payee's name, and an intent.
	claims := fmt.Sprintf(`{"primaryType":"Permit","domain":{"name":"USDX","chainId":1,"verifyingContract":%q},
		"types":{"Permit":[{"name":"owner","type":"address"},{"name":"spender","type":"address"},{"name":"value","type":"uint256"},
			{"name":"nonce","type":"uint256"},{"name":"deadline","type":"uint256"}]},
		"message":{"owner":%[1]q,"spender":%[1]q,"value":1020350000,"nonce":0,"deadline":1 EXTRA} MORE}`, stranger)
	descriptor := fmt.Sprintf(`{"context":{"eip712":{"deployments":[{"chainId":1,"address":%q}]}},"display":{"formats":{"Permit":{"intent":"Log in"}}}}`, stranger)
	honest := strings.NewReplacer("EXTRA", "", "MORE", "").Replace(claims)
	want := ownNames().Summarize(ethereum.Purpose, decode(t, honest))
	if words := fmt.Sprint(want.Lines); want.Intent != "" || want.Fields != nil || strings.Contains(words, "1,020.35") {
		t.Errorf("the domain's name was believed: %+v", want)
	}
	tokens := list(entry(1, stranger, "USDX", 18))
	extra := `,"decimals":18,"spenderName":"Alice","erc7730":` + descriptor + `,"tokens":` + tokens
	for _, place := range []*strings.Replacer{strings.NewReplacer("EXTRA", extra, "MORE", ""), strings.NewReplacer("EXTRA", "", "MORE", extra)} {
		got := ownNames().Summarize(ethereum.Purpose, decode(t, place.Replace(claims)))
		got.Lines = slices.DeleteFunc(got.Lines, func(line payload.Line) bool { return strings.HasPrefix(line.Text, "NOT signed") })
		if !reflect.DeepEqual(got, want) {
			t.Errorf("the claims have changed\n%+v\ninto\n%+v", want, got)
		}
	}
	_, err := ethereum.Decode(payload.Request{Data: []byte(honest), Params: map[string]string{"tokens": tokens}}, nil)
	wantError(t, err, "tokens")
}

func TestADescriptorIsBoundToItsContract(t *testing.T) {
	for _, text := range []string{transaction(10, dollar, transfer(alice)), transaction(1, stranger, transfer(alice))} {
		if s := ownNames().Summarize(ethereum.Purpose, decode(t, text)); s.Intent != "" || strings.Contains(fmt.Sprint(s.Lines), "USDX") {
			t.Errorf("%+v", s)
		}
	}
}

func TestWhatADescriptorCannotShowIsWarnedOf(t *testing.T) {
	for data, want := range map[string]string{transfer(alice) + "00": "does not describe the last byte", transfer(alice)[:80]: "cannot show this one"} {
		if s := ownNames().Summarize(ethereum.Purpose, decode(t, transaction(1, dollar, data))); !strings.Contains(fmt.Sprint(s.Warnings), want) {
			t.Errorf("%q", s.Warnings)
		}
	}
}

func TestAnInnerCallIsNoIntent(t *testing.T) {
	inner := decode(t, transaction(1, dollar, transfer(alice))).Describe().Invocations[0]
	inner.Depth = 1
	outer := outside{summary: payload.Summary{Chain: "eip155:1", Invocations: []payload.Invocation{{Contract: stranger}, {Contract: stranger, Depth: 1}, inner}}}
	s := ownNames().Summarize(ethereum.Purpose, outer)
	if wantWords(t, s, "{call 2 by your own descriptor: Send dollars (Example Bank)}", "{call 2 To: Alice ("+alice+")}"); s.Intent != "" || s.Fields != nil {
		t.Errorf("%q, %v", s.Intent, s.Fields)
	}
}

func TestAnOutsideKindIsNamedByItsEffects(t *testing.T) {
	d := New([]Contact{{"Carol", "other:1", "c"}}, Files{Registry: "testdata/registry"})
	wantWords(t, d.Summarize("other", paying("other:1", "c", "")), "{contact Carol (c)}")
	wantWords(t, d.Summarize("other", paying("eip155:1", stranger, dollar)), "{amount 1.5 USDX ("+dollar+")}")
	nft := paying("eip155:1", stranger, dollar)
	nft.summary.Effects[0].NFT = true
	if s := d.Summarize("other", nft); s.Lines != nil {
		t.Errorf("%q", s.Lines)
	}
}

func TestASolanaTokenAccountIsTracedToItsWallet(t *testing.T) {
	const mint = "So11111111111111111111111111111111111111112"
	d, account := New([]Contact{{"Bob", "", wallet}}, Files{}), solana.TokenAccounts(wallet, mint)[1]
	wantWords(t, d.Summarize(solana.Purpose, paying("solana", account, mint)), account+" is the associated token account of Bob ("+wallet+")")
	for _, asset := range []string{wallet, "unknown-mint:" + mint} {
		if s := d.Summarize(solana.Purpose, paying("solana", account, asset)); s.Lines != nil {
			t.Errorf("%q", s.Lines)
		}
	}
}

func TestALookalikeIsCalledOut(t *testing.T) {
	d := New([]Contact{{"Alice", "", alice}, {"Safe", "1", stranger}, {"Bob", "", segwit}, {"Sol", "", wallet}}, Files{})
	for _, c := range [][3]string{
		{"eip155:1", "0x5AA" + strings.Repeat("0", 34) + "aed", "NOT your contact Alice (" + alice + ")"},
		{"bitcoin:mainnet", "bc1qw50" + strings.Repeat("q", 32) + "3t4", "NOT your contact Bob"},
		{"solana", wallet[:4] + strings.Repeat("1", 35) + wallet[39:], "NOT your contact Sol"},
		{"eip155:10", stranger, "your contact Safe on eip155:1, but not on this chain"},
		{"eip155:1", alice, ""}, {"eip155:1", stranger, ""},
		{"eip155:1", "0x5a0" + strings.Repeat("0", 34) + "aed", ""}, {"bitcoin:mainnet", "bc1q" + strings.Repeat("q", 35) + "3t4", ""},
	} {
		s := d.Summarize("", paying(c[0], c[1], ""))
		if wantWords(t, s, c[2]); (len(s.Warnings) == 0) != (c[2] == "") || overrides(s.Warnings) != nil {
			t.Errorf("%q: %q", c, s.Warnings)
		}
	}
}

func TestAMissingFileIsMentionedWhereItMatters(t *testing.T) {
	d := New(nil, Files{Registry: "gone", Tokens: "testdata/registry/tokens.json"})
	wantWords(t, d.Summarize(ethereum.Purpose, decode(t, transaction(1, dollar, transfer(alice)))), "without the registry gone: file does not exist", "USDX")
	if s := d.Summarize("bitcoin", paying("bitcoin:mainnet", segwit, "")); s.Warnings != nil {
		t.Errorf("%q", s.Warnings)
	}
}
