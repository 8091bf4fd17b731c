package policy

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/payload"
)

const (
	shop  = "0x00000000000000000000000000000000000000Aa"
	token = "0x00000000000000000000000000000000000000Bb"
)

func amount(n int64) *Amount { return &Amount{*big.NewInt(n)} }

func payouts() Policy {
	return Policy{
		{Name: "elsewhere", Callers: []string{"backend"}, Keys: []string{"hot-*"}, Chains: []string{"solana"}},
		{
			Name: "payouts", Callers: []string{"backend"}, Keys: []string{"hot-*"}, Chains: []string{"eip155:1", "bitcoin:*"},
			Wallets: []string{strings.Repeat("a", 40)}, Paths: []string{"0/*"}, To: []string{shop, "Base58"}, MaxFee: amount(10),
			Assets: []Asset{{Name: Coin, Max: amount(100), ApproveAbove: amount(50), Limits: []Limit{{amount(1000), Window{time.Hour}}}}},
		},
	}
}

func transfer(value, fee int64) Facts {
	return Facts{
		Caller: "backend", Key: "hot-1", Chain: "eip155:1", Wallet: strings.Repeat("a", 40), Paths: []string{"0/7"}, Fee: big.NewInt(fee),
		Effects: []payload.Effect{{Action: payload.Transfer, To: strings.ToLower(shop), Amount: big.NewInt(value)}},
	}
}

func TestEachDenialNamesItsRule(t *testing.T) {
	action := func(a payload.Action) func(*Facts) { return func(f *Facts) { f.Effects[0].Action = a } }
	for _, c := range []struct {
		rule, reason string
		change       func(*Facts)
	}{
		{DefaultRule, "no rule lets backend2", func(f *Facts) { f.Caller = "backend2" }},
		{DefaultRule, "the key cold", func(f *Facts) { f.Key = "cold" }},
		{"elsewhere", "chain eip155:10", func(f *Facts) { f.Chain = "eip155:10" }},
		{"payouts", "path 1/7", func(f *Facts) { f.Paths = append(f.Paths, "1/7") }},
		{"payouts", "not among its wallets", func(f *Facts) { f.Wallet = strings.Repeat("b", 40) }},
		{"payouts", "override", func(f *Facts) { f.Overrides = []string{"high-fee"} }},
		{"payouts", "max_fee of 10", func(f *Facts) { f.Fee.SetInt64(11) }},
		{"payouts", "fee is not known", func(f *Facts) { f.Chain, f.Fee = "bitcoin:main", nil }},
		{"payouts", "destination", func(f *Facts) { f.Effects[0].To = token }},
		{"payouts", "destination", func(f *Facts) { f.Effects[0].To = "base58" }},
		{"payouts", "destination", func(f *Facts) { f.Effects[0].To = "" }},
		{"payouts", "amount is not known", func(f *Facts) { f.Effects[0].Amount = nil }},
		{"payouts", "no asset", func(f *Facts) { f.Effects[0].Asset = token }},
		{"payouts", "101 of coin", func(f *Facts) { f.Effects[0].Amount.SetInt64(101) }},
		{"payouts", "200 of coin", func(f *Facts) { f.Effects = append(f.Effects, f.Effects[0]) }},
		{"payouts", "does not allow", action(payload.Message)},
		{"payouts", "does not allow", action(Digest)},
		{"payouts", "does not allow", action(payload.TypedData)},
		{"payouts", "does not allow", action(payload.Approval)},
		{"payouts", "does not allow", action(payload.Call)},
	} {
		facts := transfer(100, 10)
		if _, denial := payouts().Judge(facts); denial != nil {
			t.Fatal(denial)
		}
		c.change(&facts)
		if match, denial := payouts().Judge(facts); match != nil || denial.Rule != c.rule || !strings.Contains(denial.Reason, c.reason) {
			t.Errorf("got %v and %+v, want %s: %s", match, denial, c.rule, c.reason)
		}
	}
	if match, denial := (Policy{}).Judge(transfer(1, 1)); match != nil || denial.Rule != DefaultRule {
		t.Errorf("without rules: %v, %v", match, denial)
	}
}

func TestAllowingCallsLeavesATokenBounded(t *testing.T) {
	p, call := payouts(), transfer(0, 1)
	p[1].Allow, p[1].To = []payload.Action{payload.Call}, []string{"*"}
	call.Effects = []payload.Effect{{Action: payload.Call, To: strings.ToLower(token)}}
	if _, denial := p.Judge(call); denial != nil {
		t.Fatal(denial)
	}
	p[1].Assets = append(p[1].Assets, Asset{Name: token, Max: amount(5)})
	if _, denial := p.Judge(call); denial == nil || !strings.Contains(denial.Reason, "past its bounds") {
		t.Fatalf("got %+v", denial)
	}
}

func TestApprovalBeginsAboveItsAmount(t *testing.T) {
	for value, want := range map[int64]bool{50: false, 51: true} {
		if match, _ := payouts().Judge(transfer(value, 1)); match.NeedsApproval != want {
			t.Errorf("%d needs approval: %v", value, !want)
		}
	}
}

func TestLegacyChargesTheRulesOfItsKeyAndChain(t *testing.T) {
	for key, denied := range map[string]bool{"hot-1": true, "cold": false} {
		p, meter, now, old := payouts(), Meter{}, time.Now(), transfer(990, 10)
		old.Caller, old.Key = "a former caller", key
		meter.Add(p.Legacy(old), now, now)
		if match, _ := p.Judge(transfer(1, 0)); (meter.Check(match, now) != nil) != denied {
			t.Errorf("after a spend of %s, denied: %v", key, !denied)
		}
	}
}

func TestCheckFindsMistakes(t *testing.T) {
	if err := payouts().Check(); err != nil {
		t.Fatal(err)
	}
	for text, change := range map[string]func(*Rule){
		"name of its own":   func(r *Rule) { r.Name = "elsewhere" },
		"callers and keys":  func(r *Rule) { r.Keys = nil },
		"neither a name":    func(r *Rule) { r.Keys = []string{"*-1"} },
		"whole addresses":   func(r *Rule) { r.To = []string{"0x00*"} },
		"wallets takes":     func(r *Rule) { r.Wallets = []string{"#checksum"} },
		"allow takes":       func(r *Rule) { r.Allow = []payload.Action{"all"} },
		"asset 1 needs":     func(r *Rule) { r.Assets[0].Max = nil },
		"asset 2 needs":     func(r *Rule) { r.Assets = append(r.Assets, r.Assets[0]) },
		"a second or more":  func(r *Rule) { r.Assets[0].Limits[0].Per.Duration = 0 },
		"needs an amount, ": func(r *Rule) { r.Assets[0].Limits[0].Amount = nil },
	} {
		p := payouts()
		change(&p[1])
		if err := p.Check(); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
}

// The model keeps every request. The meter must deny what passes the limit within
// the window, and allow what stays below it within one slice more.
func TestMeterAgainstANaiveModel(t *testing.T) {
	type spend struct {
		value int64
		at    time.Time
	}
	p, meter, random, now := payouts(), Meter{}, rand.New(rand.NewPCG(1, 2)), time.Unix(1e9, 0)
	var counts []spend // with those that were counted again a window later
	latest, values, denials := map[int]int{}, map[int]int64{}, 0
	for step := range 2000 {
		now = now.Add(time.Duration(random.Int64N(int64(4 * time.Minute))))
		id := max(step-random.IntN(2)*random.IntN(60), 0)
		if values[id] == 0 {
			values[id] = 1 + random.Int64N(100)
		}
		var earlier time.Time
		replaced, known := latest[id]
		if known {
			earlier = counts[replaced].at
		}
		if now.Sub(earlier) >= time.Hour {
			replaced = -1
		}
		within := func(d time.Duration) (sum int64) {
			for i, s := range counts {
				if i != replaced && now.Sub(s.at) <= d {
					sum += s.value
				}
			}
			return sum + values[id] + 3
		}
		match, _ := p.Judge(transfer(values[id], 3))
		if known {
			meter.Remove(match, earlier, now)
		}
		if denial := meter.Check(match, now); denial != nil {
			if known {
				meter.Add(match, earlier, now)
			}
			if denials++; within(time.Hour+time.Hour/slicesPerWindow) <= 1000 || denial.Rule != "payouts" {
				t.Fatalf("step %d: %+v", step, denial)
			}
			continue
		}
		if within(time.Hour) > 1000 {
			t.Fatalf("step %d passes the limit", step)
		}
		meter.Add(match, now, now)
		if limit := &p[1].Assets[0].Limits[0]; step%7 == 0 {
			totals, _ := meter.Save(limit)
			meter = Meter{}
			meter.Load(limit, totals, now)
		}
		if replaced >= 0 {
			counts[replaced].value = 0
		}
		latest[id], counts = len(counts), append(counts, spend{values[id] + 3, now})
	}
	if slices := len(meter[&p[1].Assets[0].Limits[0]].totals); denials < 100 || len(counts) < 100 || slices > slicesPerWindow+1 {
		t.Errorf("%d denied, %d allowed, %d slices", denials, len(counts), slices)
	}
}

func TestWindows(t *testing.T) {
	for text, want := range map[string]time.Duration{"24h": 24 * time.Hour, "7d": 168 * time.Hour, "1.5d": 36 * time.Hour, "1h2d": 0, "d": 0, "99999d": 0, "": 0} {
		var w Window
		if err := w.UnmarshalText([]byte(text)); (err != nil) != (want == 0) || w.Duration != want {
			t.Errorf("%q: %v, %v", text, w, err)
		}
	}
}

func FuzzAmountsAndWindows(f *testing.F) {
	for _, seed := range []string{"1_000", " 007 ", "-1", "0x10", "1e9", "1.5", "_", "9999d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var a Amount
		if a.UnmarshalText([]byte(text)) == nil && strings.TrimLeft(a.String(), "0") != strings.TrimLeft(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), "0") {
			t.Errorf("%q is read as %v", text, &a.Int)
		}
		var w Window
		if w.UnmarshalText([]byte(text)) == nil && strings.HasSuffix(text, "d") && w.Duration < 0 {
			t.Errorf("%q is read as %v", text, w)
		}
	})
}
