package bitcoin_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/base/sweep"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

func TestChangeIsWhereTheWalletIsSearched(t *testing.T) {
	sweep.Slow(t)
	t.Parallel()
	// A PSBT's own search of this one stops short of the last index, for its cost.
	const costly = "tr(GROUP/<0;1>/*,multi_a(1,KEYS))"
	keys := strings.Join([]string{hexKeys(30), "HEIR/<0;1>/*"}, ",")
	for text, given := range map[string]bool{plain: false, strings.Replace(costly, "KEYS", keys, 1): true} {
		d := draft(wallet(text))
		if !given {
			text = ""
		}
		paid, isChange := wire.NewMsgTx(2), map[uint32]bool{}
		paid.AddTxIn(&wire.TxIn{})
		for _, d.ChangeIndex = range []uint32{descriptor.SearchRange - 1, descriptor.SearchRange, 49_999} {
			p := must(psbt.Parse(must(bitcoin.Create(d))))
			isChange[d.ChangeIndex] = must(read(p, group.Key, text)).Describe().Outputs[1]["change"] == true
			paid.AddTxOut(wire.NewTxOut(coin, must(d.Descriptor.Derive(1, d.ChangeIndex)).Script))
		}
		found := must(bitcoin.FindCoins(d.Descriptor, descriptor.Mainnet, psbt.EncodeTransaction(paid)))
		if len(found) != 1 || found[0].Index != 999 || fmt.Sprint(isChange) != "map[999:true 1000:false 49999:false]" {
			t.Errorf("with a descriptor %v: %d coins are found, and change is at %v", given, len(found), isChange)
		}
	}
}

func TestOnlyAKnownDescriptorProvesChange(t *testing.T) {
	t.Parallel()
	const account = "tr(GROUP/7/<0;1>/*)"
	// A payee of another type spares each reading a search of the whole wallet.
	toKeyHash := func(d *bitcoin.Draft) { d.Payments[0].Address = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4" }
	// Each twin has the wallet's receiving addresses, and another branch for change.
	for own, twin := range map[string]string{
		recoverable: strings.Replace(recoverable, "HEIR/<0;1>", "HEIR/<0;19>", 1),
		account:     "tr(GROUP/7/<0;19>/*)",
	} {
		for _, c := range []struct {
			given, known string
			change       bool
		}{{own, own, true}, {own, "", false}, {twin, own, false}, {twin, twin, true}} {
			p := create(c.given, toKeyHash)
			spend := must(readKnowing(p, group.Key, c.given, c.known))
			s := spend.Describe()
			named := strings.Contains(fmt.Sprint(s.Warnings), wallet(c.given).ID())
			if s.Outputs[1]["change"] != c.change || (len(s.Effects) == 1) != c.change || s.WalletUnknown == c.change || named == c.change {
				t.Errorf("%+v: %v, %v, %v", c, s.Outputs[1], s.Effects, s.Warnings)
			}
			if jobs := spend.Jobs(); len(jobs) != 2 || !reflect.DeepEqual(jobs, must(read(p, group.Key, c.given)).Jobs()) {
				t.Errorf("%+v: what the signer knows has changed its jobs", c)
			}
		}
	}
	// What the key proves alone needs no descriptor, known or not.
	for _, text := range []string{plain, "tr(GROUP/7/3)"} {
		p := create(plain, toKeyHash, func(d *bitcoin.Draft) {
			if d.Descriptor = wallet(text); text != plain {
				d.ChangeIndex, d.Coins = 0, []bitcoin.Coin{{TxID: strings.Repeat("0", 64), Amount: coin}}
			}
		})
		p.Outputs[1].Delete(psbt.OutTapBIP32Derivation)
		if s := must(readKnowing(p, group.Key, text, "")).Describe(); len(s.Effects) != 1 || s.WalletUnknown {
			t.Errorf("%s: %v, %v", text, s.Lines, s.Warnings)
		}
	}
}

func hexKeys(count int) string {
	var keys []string
	for i := range count {
		keys = append(keys, fmt.Sprintf("%x", newSigner(fmt.Sprint(i), payload.BIP340).PublicKey[1:]))
	}
	return strings.Join(keys, ",")
}

// No default wallet has the key itself among its addresses.
func TestTheKeyItselfTakesOnlyItsOwnChange(t *testing.T) {
	t.Parallel()
	single := func() *psbt.Packet {
		return create(plain, func(d *bitcoin.Draft) {
			d.Descriptor, d.ChangeIndex, d.Coins[1].Index = wallet("tr(GROUP)"), 0, 0
		})
	}
	strayed, planted := create(plain), single()
	strayed.Outputs[1], planted.Inputs[1] = single().Outputs[1], create(plain).Inputs[1]
	for p, want := range map[*psbt.Packet]bool{single(): true, strayed: false, planted: false} {
		if s := must(read(p, group.Key, "")).Describe(); s.Outputs[1]["change"] != want {
			t.Errorf("want change %v: %v", want, s.Lines)
		}
	}
}
