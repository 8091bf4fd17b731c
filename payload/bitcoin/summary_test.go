package bitcoin_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

func TestOnlyProvedChangeIsChange(t *testing.T) {
	sweep.Slow(t)
	const stolen = "tr(GROUP/<0;1>/*,pk(THIEF))"
	at := func(index uint32) func(*bitcoin.Draft) { return func(d *bitcoin.Draft) { d.ChangeIndex = index } }
	// mix takes the second input and the change from other wallets.
	mix := func(first, second, change string) *psbt.Packet {
		p := create(first)
		p.Inputs[1], p.Outputs[1] = create(second).Inputs[1], create(change).Outputs[1]
		return p
	}
	unmarked, lying := create(recoverable), mix(plain, plain, stolen)
	unmarked.Outputs[1].Delete(psbt.OutTapBIP32Derivation)
	lying.Outputs[1].Delete(psbt.OutTapTree)
	const hiddenHeir, account = "tr(GROUP/<0;1>/*,pk(HEIR/0/<7;40000>))", "tr(GROUP/7/<0;1>/*)"
	for name, c := range map[string]struct {
		p          *psbt.Packet
		descriptor string
		change     bool
	}{
		"the key's alone":                    {create(plain), "", true},
		"the key's alone, from a tree":       {mix(recoverable, recoverable, plain), "", false},
		"a tree with its descriptor":         {create(recoverable), recoverable, true},
		"a tree by its descriptor alone":     {unmarked, recoverable, true},
		"a tree far beyond the search":       {create(recoverable, at(49_999)), recoverable, false},
		"out of a tree, with a planted coin": {mix(plain, recoverable, plain), recoverable, false},
		"out of another account":             {mix(account, account, plain), "", false},
		"within another account":             {create(account), account, true},
		"a tree without a descriptor":        {create(recoverable), "", false},
		"a hidden leaf":                      {lying, "", false},
		"a descriptor of none of the coins":  {mix(plain, plain, stolen), stolen, false},
		"a descriptor of one planted coin":   {mix(plain, stolen, stolen), stolen, false},
		"an absurd index":                    {create(plain, at(50_000)), "", false},
		"an absurd index in a descriptor":    {create(recoverable, at(1<<30)), recoverable, false},
		"a branch beside the default wallet": {create("tr(GROUP/<0;19>/*)"), "tr(GROUP/<0;19>/*)", false},
		"an absurd branch":                   {create("tr(GROUP/<0;77777>/*)"), "tr(GROUP/<0;77777>/*)", false},
		"an absurd path in a leaf":           {create(hiddenHeir), hiddenHeir, false},
	} {
		s := must(read(c.p, group.Key, c.descriptor)).Describe()
		effects, warnings := 2, 1
		if c.change {
			effects, warnings = 1, 0
		}
		if s.Outputs[1]["change"] != c.change || len(s.Effects) != effects || len(s.Warnings) != warnings {
			t.Errorf("%s: %v, %v, %v", name, s.Outputs[1], s.Effects, s.Warnings)
		}
	}
	p := create(plain)
	editDerivations(&p.Outputs[1], psbt.OutTapBIP32Derivation, func(d *psbt.Derivation) { d.Path[1]++ })
	_, err := read(p, group.Key, "")
	wantError(t, err, "output 1, PSBT_OUT_TAP_BIP32_DERIVATION")
}

func setAmount(m *psbt.Map, amount int64) {
	m.Set(psbt.OutAmount, nil, binary.LittleEndian.AppendUint64(nil, uint64(amount)))
}

func TestAbsurdFees(t *testing.T) {
	const size = 212 // two Taproot inputs and outputs
	for _, c := range []struct {
		each, fee int64
		want      string
	}{
		{coin, 1000 * size, ""}, {coin, 1000*size + 1, "high-fee"},
		{100_000, 20_000, ""}, {100_000, 20_001, "high-fee"},
		{10_000, 10_000, ""}, {10_000, 10_001, "high-fee"},
	} {
		p := create(plain, func(d *bitcoin.Draft) {
			d.Coins[0].Amount, d.Coins[1].Amount, d.Payments[0].Amount = c.each, c.each, 1000
		})
		setAmount(&p.Outputs[1], 2*c.each-1000-c.fee)
		if s := must(read(p, group.Key, "")).Describe(); overrides(s) != c.want || s.Fee.Int64() != c.fee {
			t.Errorf("%+v: %v, %v", c, s.Fee, s.Warnings)
		}
	}
	p := create(plain)
	setAmount(&p.Outputs[1], 2*coin)
	_, err := read(p, group.Key, "")
	wantError(t, err, "more than the 2 BTC")
}

func TestAForeignInputAndTheFee(t *testing.T) {
	for _, c := range []struct {
		signer    signer
		wallet    string
		removed   []psbt.Type
		override  string
		statement string
	}{
		{segwit, keyHash, nil, "", "), proved"},
		{segwit, keyHash, []psbt.Type{psbt.InNonWitnessUTXO}, "unproved-fee", "as the PSBT states it"},
		{segwit, keyHash, []psbt.Type{psbt.InNonWitnessUTXO, psbt.InWitnessUTXO}, "unproved-fee", "unknown"},
		{group, plain, []psbt.Type{psbt.InNonWitnessUTXO}, "", "), proved"},
	} {
		p := create(c.wallet)
		p.Inputs[1] = create("wpkh(THIEF/<0;1>/*)").Inputs[1]
		p.Inputs[1].Delete(c.removed...)
		s := must(read(p, c.signer.Key, "")).Describe()
		if overrides(s) != c.override || (s.Fee == nil) != (c.override != "") || s.Lines[1].Label != "foreign" || !strings.Contains(fmt.Sprint(s.Lines), c.statement) {
			t.Errorf("without %v: %+v", c.removed, s)
		}
		if output := c.signer.finish(p); output.Text != output.Fields["psbt"] || !strings.HasPrefix(output.Fields["incomplete"], "input 1") {
			t.Errorf("without %v: %v", c.removed, output.Fields)
		}
	}
}

func TestLocksAreShown(t *testing.T) {
	p := create(recoverable, byLeaf, func(d *bitcoin.Draft) { d.LockTime = 2_000_000_000 })
	shown := fmt.Sprint(must(read(p, heir.Key, "")).Describe().Lines)
	for _, want := range []string{"after 2033-05-18 03:33:20 UTC", "input 1 is valid only once its coin is 144 blocks old", "by a script path"} {
		if !strings.Contains(shown, want) {
			t.Errorf("%s lacks %q", shown, want)
		}
	}
}

func TestOnlyAScriptsOwnAddressIsShown(t *testing.T) {
	p := create(plain)
	p.Outputs[0].Set(psbt.OutScript, nil, append(append([]byte{33}, thief.PublicKey...), 0xac))
	if s := must(read(p, group.Key, "")).Describe(); !strings.HasPrefix(s.Effects[0].To, "script:21") || len(s.Warnings) != 1 {
		t.Errorf("a bare key: %v, %v", s.Effects, s.Warnings)
	}
}

// Whoever writes a descriptor can give it any checksum, by way of its key origins.
func TestAWalletIsShownByItsHash(t *testing.T) {
	sum := sha256.Sum256([]byte(wallet(recoverable).String()))
	summary, want := must(read(create(recoverable), group.Key, recoverable)).Describe(), fmt.Sprintf("%x", sum[:20])
	if summary.Wallet != want || !strings.HasSuffix(summary.Lines[0].Text, " "+want) {
		t.Errorf("got %s and %v, want %s", summary.Wallet, summary.Lines[0], want)
	}
}

func TestAFinalInputCannotAskForEndlessHashing(t *testing.T) {
	long := make([]byte, 1<<16)
	annexed, paired := create(plain), create(plain)
	annexed.Inputs[0].Finalize(wire.TxWitness{make([]byte, 64), append([]byte{txscript.TaprootAnnexTag}, long...)})
	paired.Inputs[0].Finalize(wire.TxWitness{long})
	paired.Outputs[0].Set(psbt.OutScript, nil, long)
	for _, p := range []*psbt.Packet{annexed, paired} {
		_, err := read(p, group.Key, "")
		wantError(t, err, "input 0, PSBT_IN_FINAL_SCRIPTWITNESS: it is too long to check")
	}
}

// The limit on derivation counts an address once, so more coins at it must not derive it again.
func TestAnAddressIsDerivedOnce(t *testing.T) {
	text := "tr(GROUP,multi_a(1" + strings.Repeat(",GROUP"+strings.Repeat("/1", 32), 4) + "))"
	allocations := func(coins int) float64 {
		d := bitcoin.Draft{Descriptor: wallet(text), Network: descriptor.Mainnet, FeeRate: 1000, Payments: []bitcoin.Payment{{Address: recipient, Amount: bitcoin.Rest}}}
		for i := range coins {
			d.Coins = append(d.Coins, bitcoin.Coin{TxID: strings.Repeat("0", 64), Output: uint32(i), Amount: coin})
		}
		p := must(psbt.Parse(must(bitcoin.Create(d))))
		return testing.AllocsPerRun(1, func() { must(read(p, group.Key, text)) })
	}
	if one, ten := allocations(1), allocations(10); ten > 3*one {
		t.Errorf("%v allocations for one coin, and %v for ten", one, ten)
	}
}
