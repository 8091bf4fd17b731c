package bitcoin_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

func bumpOf(text string, p *psbt.Packet, rate int64) bitcoin.Bump {
	return bitcoin.Bump{PSBT: p.Bytes(), Descriptor: wallet(text), Network: descriptor.Mainnet, FeeRate: rate, ChangeIndex: 9}
}

func signedSize(tx *wire.MsgTx) int64 {
	return int64(3*tx.SerializeSizeStripped()+tx.SerializeSize()+3) / 4
}

func leaving(left int64) func(*bitcoin.Draft) {
	return func(d *bitcoin.Draft) { d.Payments[0].Amount = 2*coin - left }
}

func spareCoins(count int) (coins []bitcoin.Coin) {
	for i := range count {
		coins = append(coins, bitcoin.Coin{TxID: strings.Repeat("5a", 32), Output: uint32(i), Amount: coin, Index: 5})
	}
	return coins
}

func TestABumpTakesFromChangeAlone(t *testing.T) {
	const twoWays = "wsh(or_d(pk(HEIR/<0;1>/*),and_v(v:pkh(SEGWIT/<0;1>/*),older(144))))"
	for text, c := range map[string]struct {
		signer signer
		edit   func(*bitcoin.Draft)
	}{
		plain:       {group, func(d *bitcoin.Draft) { d.LockTime = 77 }},
		keyHash:     {segwit, func(d *bitcoin.Draft) { d.Version = 0 }},
		recoverable: {heir, byLeaf},
		twoWays:     {segwit, func(d *bitcoin.Draft) { d.Way = 2 }},
	} {
		original := create(text, c.edit)
		signed := c.signer.finish(original)
		old := wantValid(t, original, signed)
		for _, from := range []*psbt.Packet{original, must(psbt.Parse([]byte(signed.Fields["psbt"])))} {
			r := must(bitcoin.RaiseFee(bumpOf(text, from, 3000)))
			p := must(psbt.Parse(r.PSBT))
			tx := wantValid(t, p, c.signer.finish(p))
			if size := signedSize(tx); r.Fee < r.OldFee+size || r.Fee < 3*size || r.Fee > 3*(size+2) || !r.Signalled || r.NewChange {
				t.Errorf("%s: the fee goes from %d to %d for %d vB", text, r.OldFee, r.Fee, size)
			}
			if tx.TxOut[0].Value != coin/2 || tx.TxOut[1].Value != old.TxOut[1].Value-(r.Fee-r.OldFee) || !bytes.Equal(tx.TxOut[1].PkScript, old.TxOut[1].PkScript) {
				t.Errorf("%s: the outputs are %v and %v", text, tx.TxOut[0], tx.TxOut[1])
			}
			if tx.LockTime != old.LockTime || tx.TxIn[1].Sequence != old.TxIn[1].Sequence || p.Version() != original.Version() {
				t.Errorf("%s: the locks or the version changed", text)
			}
		}
	}
}

func TestABumpWithLittleChange(t *testing.T) {
	// 700 sat of change cannot pay 636 more and stay above dust, so all of it joins the fee.
	r := must(bitcoin.RaiseFee(bumpOf(plain, create(plain, leaving(424+700)), 5000)))
	if tx := must(must(psbt.Parse(r.PSBT)).Unsigned()); len(tx.TxOut) != 1 || r.Fee != 424+700 {
		t.Errorf("%d outputs, and a fee of %d", len(tx.TxOut), r.Fee)
	}
	b := bumpOf(plain, create(plain, leaving(400)), 5000)
	b.Coins = append(spareCoins(1), draft(b.Descriptor).Coins...)
	r = must(bitcoin.RaiseFee(b))
	tx := must(must(psbt.Parse(r.PSBT)).Unsigned())
	if !r.NewChange || len(tx.TxIn) != 3 || tx.TxOut[0].Value != 2*coin-400 || !bytes.Equal(tx.TxOut[1].PkScript, must(b.Descriptor.Derive(1, 9)).Script) {
		t.Errorf("with a further coin: %d inputs, and the outputs %v", len(tx.TxIn), tx.TxOut)
	}
}

func TestABumpRefuses(t *testing.T) {
	own := must(must(wallet(plain).Derive(0, 4)).Address(descriptor.Mainnet))
	for want, edit := range map[string]func(*bitcoin.Bump){
		"a fee rate of 3 sat/vB": func(b *bitcoin.Bump) { b.FeeRate = 2990 },
		"must be above 0":        func(b *bitcoin.Bump) { b.FeeRate = 0 },
		"no coin of this wallet": func(b *bitcoin.Bump) { b.Descriptor = wallet(keyHash) },
		"no output to":           func(b *bitcoin.Bump) { b.Payer = own },
		"not from both":          func(b *bitcoin.Bump) { b.Payer, b.Coins = recipient, spareCoins(1) },
		"a second time":          func(b *bitcoin.Bump) { b.Coins = append(spareCoins(1), spareCoins(1)...) },
		"an output of the payment": func(b *bitcoin.Bump) {
			b.Coins = []bitcoin.Coin{{TxID: must(create(plain).Unsigned()).TxID(), Output: 1, Amount: coin}}
		},
		"less than the 330 sat": func(b *bitcoin.Bump) {
			b.PSBT, b.Payer = create(plain, func(d *bitcoin.Draft) { d.Payments[0].Amount = 400 }).Bytes(), recipient
		},
		// A receiving address of the wallet is a payee too.
		"too little change": func(b *bitcoin.Bump) {
			b.PSBT = create(plain, func(d *bitcoin.Draft) { d.Payments[0] = bitcoin.Payment{Address: own, Amount: bitcoin.Rest} }).Bytes()
		},
		// More coins pay enough in all, but at a lower rate.
		"fee of 21200 sat only for": func(b *bitcoin.Bump) {
			b.PSBT, b.Coins, b.FeeRate = create(plain, func(d *bitcoin.Draft) { d.FeeRate = 100_000 }).Bytes(), spareCoins(5), 90_000
		},
	} {
		b := bumpOf(plain, create(plain), 5000)
		edit(&b)
		_, err := bitcoin.RaiseFee(b)
		wantError(t, err, want)
	}
}

func FuzzRaiseFee(f *testing.F) {
	// One address a branch, so that a script which is not found costs no search.
	d := wallet("tr(GROUP/<0;1>/0)")
	for i, amount := range []int64{coin / 2, coin - 1000, bitcoin.Rest} {
		f.Add(create(plain, func(d *bitcoin.Draft) {
			d.Coins, d.ChangeIndex, d.Payments[0].Amount, d.Version = d.Coins[:1], 0, amount, uint32(i%2*2)
		}).Bytes(), int64(5000))
	}
	f.Fuzz(func(t *testing.T, data []byte, rate int64) {
		r, err := bitcoin.RaiseFee(bitcoin.Bump{PSBT: data, Descriptor: d, Network: descriptor.Mainnet, FeeRate: rate})
		if err != nil {
			return
		}
		old, tx := must(must(psbt.Parse(data)).Unsigned()), must(must(psbt.Parse(r.PSBT)).Unsigned())
		change := must(d.Derive(1, 0)).Script
		paid := func(tx *wire.MsgTx) (total int64) {
			for _, out := range tx.TxOut {
				if !bytes.Equal(out.PkScript, change) {
					total += out.Value
				}
			}
			return total
		}
		if r.Fee <= r.OldFee || paid(tx) != paid(old) {
			t.Errorf("the fee goes from %d to %d, and the payments from %d to %d", r.OldFee, r.Fee, paid(old), paid(tx))
		}
	})
}

func TestABumpRefusesAWayThatTheLocksRuleOut(t *testing.T) {
	for _, text := range []string{recoverable, "tr(GROUP/<0;1>/*,and_v(v:pk(HEIR/<0;1>/*),after(900000)))"} {
		b := bumpOf(text, create(text), 5000)
		b.LeafNumber = 1
		_, err := bitcoin.RaiseFee(b)
		wantError(t, err, "keeps the payment's locks")
	}
}

// The original's witnesses show its rate, and that it went by a script, when neither locks nor the caller do.
func TestABumpGoesByTheSignedOriginal(t *testing.T) {
	const eitherKey = "tr(GROUP/<0;1>/*,pk(HEIR/<0;1>/*))"
	for _, c := range []struct {
		first, second signer
		was, leaf     int
	}{{group, heir, 0, 1}, {heir, heir, 1, 0}} {
		original := create(eitherKey, func(d *bitcoin.Draft) { d.LeafNumber, d.FeeRate = c.was, 50_000 })
		signed := c.first.finish(original)
		oldSize, accepted := signedSize(wantValid(t, original, signed)), 0
		for rate := int64(44_000); rate < 64_000; rate += 2000 {
			b := bumpOf(eitherKey, must(psbt.Parse([]byte(signed.Fields["psbt"]))), rate)
			b.LeafNumber = c.leaf
			r, err := bitcoin.RaiseFee(b)
			if err != nil {
				continue
			}
			accepted++
			p := must(psbt.Parse(r.PSBT))
			if size := signedSize(wantValid(t, p, c.second.finish(p))); r.Fee < r.OldFee+size || r.Fee*oldSize <= r.OldFee*size || r.Fee*1000 < rate*size {
				t.Errorf("leaf %d at %d: %d sat for %d vB replace %d sat for %d vB", c.leaf, rate, r.Fee, size, r.OldFee, oldSize)
			}
		}
		if accepted < 6 {
			t.Errorf("leaf %d: only %d rates are taken", c.leaf, accepted)
		}
	}
}
