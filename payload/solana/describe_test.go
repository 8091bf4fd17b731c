package solana

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/solana/internal/programs"
	"github.com/tutti/tutti/payload/solana/internal/wire"
)

func TestEffectsAndWords(t *testing.T) {
	amount, seed := u64(1500), append(u64(4), "seed"...)
	for name, c := range map[string]struct {
		instruction    []byte
		effects, words string
	}{
		"SOL":                {send(own, alpha, math.MaxUint64), "transfer alpha 18446744073709551615", "send 18446744073.709551615 SOL to alpha, from own"},
		"another's SOL":      {send(other, own, 1), "", "(not by this key)"},
		"padded transfer":    {call(system, []byte{own, alpha}, transferTag, amount, []byte{0}), "call system", "UNKNOWN"},
		"no recipient":       {call(system, []byte{own}, transferTag, amount), "call system", "UNKNOWN"},
		"assign":             {call(system, []byte{own}, []byte{1, 0, 0, 0}, filled(3)), "handover alpha", "HANDS OVER this key's own account"},
		"strange program":    {call(beta, nil), "call beta", "UNKNOWN instruction for the program beta"},
		"checked":            {call(token, []byte{alpha, mint, beta, own}, []byte{12}, amount, []byte{3}), "transfer beta mint 1500", "1.5 of the token mint to the token account beta"},
		"unchecked":          {call(token2022, []byte{alpha, beta, own}, []byte{3}, amount), "transfer beta unknown-mint:alpha 1500", "does not name its token"},
		"multisig":           {call(token, []byte{alpha, beta, mint, other, own}, []byte{3}, amount), "transfer beta unknown-mint:alpha 1500", "authority of mint"},
		"another's token":    {call(token, []byte{alpha, beta, other}, []byte{3}, amount), "", "(not by this key)"},
		"hook":               {call(token2022, []byte{alpha, mint, beta, own, memo}, []byte{12}, amount, []byte{0}), "transfer beta mint 1500; call token2022", "transfer hook"},
		"approval":           {call(token, []byte{alpha, beta, own}, []byte{4}, amount), "approval beta unknown-mint:alpha 1500", "let beta take up to 1500"},
		"checked approval":   {call(token, []byte{alpha, mint, beta, own}, []byte{13}, amount, []byte{4}), "approval beta mint 1500", "up to 0.15 of the token mint"},
		"no owner":           {call(token, []byte{alpha, mint, beta}, []byte{12}, amount, []byte{3}), "call token", "UNKNOWN"},
		"burn":               {call(token, []byte{alpha, mint, own}, []byte{8}, amount), "transfer mint mint 1500; call token", "BURN 1500 smallest units of the token mint, from the token account alpha"},
		"checked burn":       {call(token, []byte{alpha, mint, own}, []byte{15}, amount, []byte{3}), "transfer mint mint 1500; call token", "BURN 1.5 of the token mint"},
		"mint":               {call(token, []byte{mint, beta, own}, []byte{7}, amount), "transfer beta mint 1500; call token", "MINT 1500 smallest units"},
		"checked mint":       {call(token2022, []byte{mint, beta, own}, []byte{14}, amount, []byte{2}), "transfer beta mint 1500; call token2022", "MINT 15 of the token mint into the token account beta"},
		"with a fee":         {call(token2022, []byte{alpha, mint, beta, own}, []byte{26, 1}, amount, []byte{2}, u64(5)), "transfer beta mint 1500", "15 of the token mint (of which its issuer keeps 0.05)"},
		"create":             {call(system, []byte{own, other}, []byte{0, 0, 0, 0}, amount, u64(165), filled(3)), "transfer other 1500; call alpha", "an account of the program alpha"},
		"create with seed":   {call(system, []byte{own, beta}, []byte{3, 0, 0, 0}, filled(1), seed, amount, u64(165), filled(3)), "transfer beta 1500; call alpha", "an account of the program alpha"},
		"endless seed":       {call(system, []byte{own, beta}, []byte{3, 0, 0, 0}, filled(1), u64(math.MaxUint64), amount, u64(165), filled(3)), "call system", "UNKNOWN"},
		"send with seed":     {call(system, []byte{alpha, own, beta}, []byte{11, 0, 0, 0}, amount, seed, filled(3)), "transfer beta 1500", "to beta, from alpha"},
		"out of a nonce":     {call(system, []byte{alpha, beta, mint, mint, other, own}, []byte{5, 0, 0, 0}, amount), "transfer beta 1500", "to beta, from alpha"},
		"empty token call":   {call(token, nil), "call token", "UNKNOWN"},
		"false token":        {call(alpha, []byte{alpha, beta, own}, []byte{3}, amount), "call alpha", "UNKNOWN"},
		"new account":        {call(associated, []byte{own, alpha, beta, mint, system, token}), "transfer alpha 2039280", "of the wallet beta for the token mint"},
		"new 2022 account":   {call(associated, []byte{own, alpha, beta, mint, system, token2022}, []byte{1}), "transfer alpha 4454400", "of rent from own"},
		"new, false program": {call(associated, []byte{own, alpha, beta, mint, system, loaded + 2}), "call associated", "UNKNOWN"},
		"recover nested":     {call(associated, []byte{own, alpha, beta, mint, system, token}, []byte{2}), "call associated", "UNKNOWN"},
		"memo":               {call(memo, nil, []byte("a\nb")), "message memo", `"a\nb"`},
		"binary memo":        {call(memo, nil, []byte{0xff}), "call memo", "UNKNOWN"},
		"first table":        {send(own, loaded, 1), "transfer lookup:T:5 1", "UNRESOLVED"},
		"second table":       {send(own, loaded+1, 1), "transfer lookup:U:9 1", "UNRESOLVED"},
		"mint in a table":    {call(token, []byte{alpha, loaded + 2, beta, own}, []byte{12}, amount, []byte{0}), "transfer beta lookup:T:6 1500", "UNRESOLVED"},
	} {
		s := mustDecode(t, withTables(c.instruction), ownKey).Describe()
		if words := short.Replace(fmt.Sprint(s.Lines, s.Warnings)); effectsOf(s) != c.effects || !strings.Contains(words, c.words) || s.Chain != "solana" {
			t.Errorf("%s: %q, in the words %s", name, effectsOf(s), words)
		}
	}
}

func TestWithoutAKeyEveryEffectCounts(t *testing.T) {
	p := mustDecode(t, draft(send(other, alpha, 4)), nil)
	if s := p.Describe(); effectsOf(s) != "transfer alpha 4" || s.Fee.Int64() != 10_000 || len(p.Jobs()) != 0 {
		t.Fatal(s, p.Jobs())
	}
}

func TestFeeIsAnUpperBound(t *testing.T) {
	pay := send(own, alpha, 1)
	otherKey := &payload.Key{Algorithm: payload.Ed25519, PublicKey: secrets[other][32:]}
	overridden := func(w payload.Warning) bool { return w.Override == "high-fee" }
	for name, c := range map[string]struct {
		message []byte
		fee     string
		high    bool
	}{
		"signatures":          {draft(pay), "10000", false},
		"rounded up":          {draft(limit(1), price(1), pay), "10001", false},
		"default limit":       {draft(pay, pay, price(1e6)), "19000", false},
		"a program's default": {draft(call(memo, nil), pay, price(1e6)), "216000", false},
		"capped default":      {draft(append(slices.Repeat([][]byte{call(memo, nil)}, 8), price(1e6))...), "1410000", false},
		"capped limit":        {draft(price(1e6), limit(math.MaxUint32)), "1410000", false},
		"precompile":          {draft(call(precompile, nil, []byte{255})), "1285000", false},
		"at the bound":        {draft(limit(1e6), price(9_990_000)), "10000000", false},
		"above the bound":     {draft(limit(1e6), price(9_990_001)), "10000001", true},
		"beyond 64 bits":      {draft(limit(maxUnits), price(math.MaxUint64)), "25825441703193382261", true},
	} {
		if s := mustDecode(t, c.message, ownKey).Describe(); s.Fee.String() != c.fee || slices.ContainsFunc(s.Warnings, overridden) != c.high {
			t.Errorf("%s: %v, %v", name, s.Fee, s.Warnings)
		}
		if s := mustDecode(t, c.message, otherKey).Describe(); s.Fee.Sign() != 0 || slices.ContainsFunc(s.Warnings, overridden) {
			t.Errorf("%s: a second signer pays %v", name, s.Fee)
		}
	}
}

func TestOnlyALeadingNonceMakesItLast(t *testing.T) {
	pay := send(own, alpha, 1)
	for name, c := range map[string]struct {
		message    []byte
		shortLived bool
		effects    string
	}{
		"blockhash":       {draft(pay), true, "transfer alpha 1"},
		"nothing":         {draft(), true, ""},
		"nonce":           {draft(advance, pay), false, "transfer alpha 1"},
		"nonce, too late": {draft(pay, advance), true, "transfer alpha 1; call system"},
		"second nonce":    {draft(advance, advance), false, "call system"},
		"read-only nonce": {draft(call(system, []byte{mint, mint, own}, advanceNonceTag)), true, "call system"},
		"padded nonce":    {draft(call(system, []byte{beta, mint, own}, advanceNonceTag, []byte{0})), false, "call system"},
	} {
		s := mustDecode(t, c.message, ownKey).Describe()
		for _, place := range []string{s.Title, s.Lines[0].Text, fmt.Sprint(s.Warnings)} {
			if strings.Contains(place, "short-lived") != c.shortLived || effectsOf(s) != c.effects {
				t.Errorf("%s: %s, with %s", name, place, effectsOf(s))
			}
		}
	}
}

// The system program takes any signer among the instruction's accounts for the authority.
func TestWhoCanCancelADurableNonce(t *testing.T) {
	for name, c := range map[string]struct {
		accounts []byte
		words    string
		warned   bool
	}{
		"this key":        {[]byte{beta, mint, own}, "whose authority is own}", false},
		"another":         {[]byte{beta, mint, other}, "whose authority is other}", true},
		"behind this key": {[]byte{beta, mint, own, other}, "whose authority is own or other}", true},
		"its own":         {[]byte{other, mint, own}, "whose authority is other or own}", true},
		"behind a decoy":  {[]byte{beta, mint, alpha, other, other}, "whose authority is other}", true},
		"no signer":       {[]byte{beta, mint, alpha}, "UNKNOWN", false},
	} {
		s := mustDecode(t, draft(call(system, c.accounts, advanceNonceTag), send(own, alpha, 1)), ownKey).Describe()
		words := short.Replace(fmt.Sprint(s.Lines, s.Warnings))
		if !strings.Contains(words, c.words) || strings.Contains(words, "cannot cancel") != c.warned {
			t.Errorf("%s: %s", name, words)
		}
	}
}

// Every tag is tried with the lengths that the programs take, and with trailing bytes, which they ignore.
func TestWhatAnAssetProgramDoesIsCountedOrMarked(t *testing.T) {
	t.Parallel()
	// The key may be any authority, and is never the recipient.
	accounts := []byte{alpha, beta, mint, own, own, token}
	// These need the signature of one of the first three accounts, or move nothing.
	passed := map[byte][]byte{system: {0, 1, 2, 4, 8, 11, 13}, token: {5, 17, 22}, token2022: {5, 17, 22}, associated: {0, 1}, stake: nil}
	for program, passed := range passed {
		for tag := range 256 {
			for _, size := range []int{1, 2, 3, 4, 9, 10, 11, 12, 13, 19, 20, 33, 35, 36, 40, 52} {
				in := wire.Instruction{Program: listed[program], Data: append([]byte{byte(tag)}, make([]byte, size-1)...)}
				for _, index := range accounts {
					in.Accounts = append(in.Accounts, wire.Account{Name: listed[index], Key: addressOf(int(index))})
				}
				s := programs.Read(&wire.Message{Instructions: []wire.Instruction{in}}, listed[own], programs.Wording{})[0]
				isCounted := slices.ContainsFunc(s.Effects, func(e payload.Effect) bool { return e.Action != payload.Call || e.AnyAsset })
				if s.Kind == "unknown" && !isCounted && !movesNothing(program, tag) || !isCounted && !slices.Contains(passed, byte(tag)) {
					t.Errorf("%s, %x: %+v", short.Replace(in.Program), in.Data, s)
				}
			}
		}
	}
}

func movesNothing(program byte, tag int) bool {
	return program == system && tag == 4 || (program == token || program == token2022) && (tag == 5 || tag == 17 || tag == 22)
}

func TestCallsThatReachAnyAsset(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		instruction []byte
		want        bool
	}{
		"a padded change of owner": {call(token, []byte{alpha, own}, []byte{6, 2, 1}, filled(4), []byte{0}), true},
		"an unknown authority":     {call(token2022, []byte{alpha, own}, []byte{6, 18, 0}), true},
		"a padded close":           {call(token, []byte{alpha, beta, own}, []byte{9, 0}), true},
		"a padded initialisation":  {call(token, []byte{alpha, mint}, []byte{18}, filled(4), []byte{0}), true},
		"a padded withdrawal":      {call(stake, []byte{alpha, beta, own}, u32(4), u64(1), []byte{0}), true},
		"a staker or a sysvar":     {call(stake, []byte{alpha, loaded + 2, own, other}, u32(9)), true},
		"splitting the key itself": {call(stake, []byte{own, alpha}, u32(3), u64(1)), true},
		"a batch":                  {call(token, []byte{alpha, beta, own}, []byte{255, 3, 9, 3}, u64(1)), true},
		"a padded transfer":        {call(token, []byte{alpha, mint, beta, own}, []byte{12}, u64(1), []byte{0, 0}), true},
		"rent for a hidden token":  {call(associated, []byte{own, alpha, beta, mint, system, loaded + 2}), true},
		"a hook":                   {call(token2022, []byte{alpha, mint, beta, own, memo}, []byte{12}, u64(1), []byte{0}), false},
		"another program":          {call(beta, []byte{own}), false},
	} {
		s := mustDecode(t, withTables(c.instruction), ownKey).Describe()
		if last := s.Effects[len(s.Effects)-1]; last.Action != payload.Call || last.AnyAsset != c.want {
			t.Errorf("%s: %+v", name, s.Effects)
		}
	}
}
