package policy

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/tutti/tutti/payload"
)

const limitedCoin = `max_fee = 10; asset = [{ name = "coin", max = 100, limits = LIMIT }]`

// parse takes each rule as TOML with semicolons for line ends. Unless it says otherwise, backend may pay anyone with hot.
func parse(rules ...string) (p Policy) {
	for i, text := range rules {
		rule := Rule{Name: fmt.Sprint("r", i+1), Callers: []string{"backend"}, Keys: []string{"hot"}, To: []string{"*"}}
		text = strings.NewReplacer("; ", "\n", "LIMIT", `[{ amount = 100, per = "24h" }]`).Replace(text)
		p = append(p, *sure(&rule, toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&rule)))
	}
	return p
}

func checked(t *testing.T, rules ...string) Policy {
	t.Helper()
	p := parse(rules...)
	if err := p.Check(); err != nil {
		t.Fatal(err)
	}
	return p
}

// wantUncounted checks that the last rule is refused, and that the setting which the error gives mends it.
func wantUncounted(t *testing.T, names, setting string, rules ...string) {
	t.Helper()
	err, last := parse(rules...).Check(), len(rules)-1
	if names == "" {
		if err != nil {
			t.Errorf("%s: %v", rules[last], err)
		}
		return
	}
	advice := "uncounted = [" + names + "]"
	if m, ok := errors.AsType[*Mistake](err); !ok || m.Rule != len(rules) || m.Setting != setting || !strings.HasSuffix(m.Error(), advice) {
		t.Errorf("%s: got %v, want %s at %s", rules[last], err, advice, setting)
	}
	mended := parse(rules...)
	mended[last].Uncounted = parse(advice)[0].Uncounted
	if err := mended.Check(); err != nil {
		t.Errorf("%s, with %s: %v", rules[last], advice, err)
	}
}

func TestALimitBoundsItsWholeRule(t *testing.T) {
	t.Parallel()
	const mainnet, limitedToken = `chains = ["eip155:1"]; `, `{ name = "T", max = 1, limits = LIMIT }`
	for _, c := range [][3]string{
		{mainnet + limitedCoin, "", ""},
		{`chains = ["eip155:42161", "bitcoin:*", "solana"]; allow = ["approval"]; overrides = ["high-fee"]; ` + limitedCoin, "", ""},
		{`chains = ["solana"]; allow = ["message"]; ` + limitedCoin, "", ""},
		{`chains = ["solana"]; asset = [` + limitedToken + `]`, "", ""}, // another signer pays the fee
		{`chains = ["*"]; allow = ["call", "digest"]; max_fee = 1; asset = [{ name = "coin", max = 1 }]`, "", ""},
		{mainnet + `max_fee = 1; asset = [` + limitedToken + `]`, `"fees"`, "max_fee"},
		{mainnet + `max_fee = 1; asset = [` + limitedToken + `, { name = "coin", max = 0 }]`, `"fees"`, "max_fee"},
		{mainnet + `max_fee = 1; asset = [` + limitedToken + `, { name = "coin", max = 1 }]`, `"coin", "fees"`, "asset.2"},
		{mainnet + `asset = [{ name = "U", max = 1, limits = [] }, ` + limitedToken + `]`, `"U"`, "asset.1"},
		{`chains = ["eip155:1", "eip155:10"]; ` + limitedCoin, `"data-fee"`, "chains"},
		{`chains = ["eip155:1*"]; ` + limitedCoin, `"data-fee"`, "chains"},
		{`chains = ["*"]; ` + limitedCoin, `"data-fee"`, "chains"},
		{`chains = ["eip155"]; overrides = ["no-chain-id"]; ` + limitedCoin, `"no-chain-id"`, "overrides"},
		{mainnet + `allow = ["call"]; ` + limitedCoin, "", ""}, // they wait for a person
		{`chains = ["eip155:1", "solana"]; allow = ["call"]; ` + limitedCoin, `"call"`, "allow"},
		{`chains = ["solana"]; allow = ["call"]; approve = true; ` + limitedCoin, `"call"`, "allow"},
		{mainnet + `allow = ["digest"]; ` + limitedCoin, `"digest"`, "allow"},
		{`allow = ["message"]; ` + limitedCoin, `"message"`, "allow"},
		{`chains = ["eip155:1", "eip155"]; allow = ["message"]; ` + limitedCoin, `"message"`, "allow"},
		{`chains = ["eip155:1", "solana"]; allow = ["typed-data", "call"]; uncounted = ["call"]; ` + limitedCoin, `"call", "typed-data"`, "allow"},
	} {
		wantUncounted(t, c[1], c[2], c[0])
	}
}

func TestASecondRuleIsNoWayRoundALimit(t *testing.T) {
	t.Parallel()
	const (
		first = `chains = ["eip155:1", "bitcoin:mainnet"]; paths = ["0/*"]; ` + limitedCoin
		free  = `asset = [{ name = "coin", max = 1000 }]`
	)
	for _, c := range [][3]string{
		{`chains = ["eip155:1"]; ` + free, `"coin"`, "asset.1"},
		{`chains = ["eip155:1"]; callers = ["*"]; keys = ["h*"]; paths = ["0/7"]; ` + free, `"coin"`, "asset.1"},
		{`chains = ["bitcoin:*"]; paths = ["1/*"]; ` + free, `"coin"`, "asset.1"},
		{`chains = ["eip155:1"]; allow = ["call"]; max_fee = 1`, `"fees"`, "max_fee"},
		{`chains = ["eip155"]; allow = ["typed-data", "message"]`, `"typed-data", "message"`, "allow"},
		{`chains = ["eip155:1"]; ` + limitedCoin, "", ""},
		{`chains = ["eip155:1"]; approve = true; ` + free, "", ""},
		{`chains = ["eip155:1"]; callers = ["treasury"]; ` + free, "", ""},
		{`chains = ["eip155:1"]; keys = ["hot-*"]; ` + free, "", ""},
		{`chains = ["eip155:1"]; paths = ["1/*"]; ` + free, "", ""},
		{`chains = ["eip155:10"]; ` + free, "", ""},
		{`keys = ["*"]; allow = ["message", "digest"]`, "", ""}, // only a key for messages signs with no chain
	} {
		wantUncounted(t, c[1], c[2], first, c[0])
	}
	if err := parse(`chains = ["eip155:1"]; `+free, first).Check(); err == nil || !strings.Contains(err.Error(), `go round those of the rule "r2"`) {
		t.Errorf("ahead of the limit: %v", err)
	}
}

func TestUncountedNamesOnlyWhatCanBe(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"*": "uncounted takes", "T": "uncounted takes", "coin": "which has limits"} {
		if err := parse(fmt.Sprintf("uncounted = [%q]; %s", name, limitedCoin)).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestARuleForMemosSignsNoPlainMessage(t *testing.T) {
	t.Parallel()
	const rule = `chains = ["solana"]; allow = ["message"]; ` + limitedCoin
	plain := Facts{Caller: "backend", Key: "hot", Effects: []payload.Effect{{Action: payload.Message}}}
	memo := plain
	memo.Chain, memo.Effects = "solana", []payload.Effect{{Action: payload.Message, To: "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr"}}
	wantDenial(t, checked(t, rule), memo, "")
	wantDenial(t, checked(t, rule), plain, "plain message")
	wantDenial(t, checked(t, `uncounted = ["message"]; `+rule), plain, "")
}

func TestATestNetworkSpendsNoRealCoins(t *testing.T) {
	t.Parallel()
	const mainnet, testnet = `chains = ["bitcoin:mainnet"]; `, `chains = ["bitcoin:signet"]; callers = ["tester"]; `
	if err := parse(mainnet, testnet+`keys = ["*"]`).Check(); err == nil || !strings.Contains(err.Error(), `shares a key with the mainnet rule "r1"`) {
		t.Errorf("with one key: %v", err)
	}
	checked(t, mainnet, testnet+`keys = ["play"]`)

	payment := transfer(1, 1)
	payment.Key, payment.Chain, payment.Wallet, payment.Effects[0].To = "hot", "bitcoin:signet", "", "tb1faucet"
	wantDenial(t, checked(t, `chains = ["bitcoin:*"]; to = ["tb1faucet"]; `+limitedCoin), payment, "valid too")
	wantDenial(t, checked(t, `chains = ["bitcoin:signet"]; to = ["tb1faucet"]; `+limitedCoin), payment, "")
	wantDenial(t, checked(t, `chains = ["bitcoin:*"]; `+limitedCoin), payment, "")
}
