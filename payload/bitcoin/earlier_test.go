package bitcoin_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
)

type remembered interface {
	payload.Payload
	Footprint() btc.Footprint
	Recall(payload.Summary, []btc.Signed) payload.Summary
}

// told is what the group reads of a PSBT after it has signed another.
func told(old, now *psbt.Packet, text string) (payload.Earlier, string) {
	decode := func(p *psbt.Packet) remembered { return any(must(read(p, group.Key, text))).(remembered) }
	s := decode(now)
	summary := s.Recall(s.Describe(), []btc.Signed{{Footprint: decode(old).Footprint(), Finished: true}})
	return summary.Earlier[0], fmt.Sprint(summary.Lines, summary.Warnings)
}

func TestSignaturesThatPartReplaceNothing(t *testing.T) {
	const all, anyoneCanPay = 0x01, 0x81
	pay := func(rate int64, hashType uint32, outputs ...int) *psbt.Packet {
		p := create(plain, func(d *bitcoin.Draft) {
			d.FeeRate, d.Coins = rate, nil
			for _, i := range outputs {
				d.Coins = append(d.Coins, spareCoins(3)[i])
			}
		})
		for i := range p.Inputs {
			p.Inputs[i].SetUint32(psbt.InSighashType, hashType)
		}
		return p
	}
	for i, c := range []struct {
		old, now *psbt.Packet
		want     payload.Relation
	}{
		{pay(2000, anyoneCanPay, 0, 1), pay(4000, all, 0, 2), payload.Repeats},
		{pay(2000, all, 0, 1), pay(4000, anyoneCanPay, 0, 2), payload.Repeats},
		{pay(2000, anyoneCanPay, 0, 1), pay(4000, anyoneCanPay, 0, 1), payload.Repeats},
		{pay(2000, anyoneCanPay, 0, 1), pay(4000, all, 0, 1, 2), payload.Replaces},
		{pay(2000, anyoneCanPay, 0), pay(4000, anyoneCanPay, 0), payload.Replaces},
		{pay(2000, all, 0, 1), pay(4000, all, 0, 2), payload.Replaces},
	} {
		if e, text := told(c.old, c.now, ""); e.Relation != c.want || strings.Contains(text, "this replaces") != (c.want == payload.Replaces) {
			t.Errorf("case %d: %s: %s", i, e.Relation, text)
		}
	}
}

func TestAReplacementThatLeavesOutACoinWarns(t *testing.T) {
	now := create(plain, func(d *bitcoin.Draft) { d.Coins, d.FeeRate = d.Coins[:1], 9000 })
	if _, text := told(create(plain), now, ""); !strings.Contains(text, "can be mined beside this one") {
		t.Error(text)
	}
}

func TestFormerChangeThatGrowsIsANewPayee(t *testing.T) {
	old := create(recoverable)
	if e, text := told(old, create(recoverable, func(d *bitcoin.Draft) { d.FeeRate = 4000 }), recoverable); !e.SamePayees {
		t.Error(text)
	}
	// A coin of the default wallet joins, and all of it goes where the heir can spend it.
	other := create(plain, func(d *bitcoin.Draft) { d.Coins = spareCoins(1) })
	tx := must(old.Unsigned())
	tx.AddTxIn(must(other.Unsigned()).TxIn[0])
	tx.TxOut[1].Value += coin - 1000
	now := must(psbt.New(tx, 0))
	for i, m := range append(old.Inputs, other.Inputs...) {
		now.Inputs[i].Set(psbt.InWitnessUTXO, nil, m.Value(psbt.InWitnessUTXO))
	}
	if e, text := told(old, now, recoverable); e.SamePayees || !strings.Contains(text, "now pays 2.4999") {
		t.Error(text)
	}
}

func TestOtherDataIsMoreThanANewFee(t *testing.T) {
	withData := func(data byte) *psbt.Packet {
		plainPayment := create(plain)
		tx := must(plainPayment.Unsigned())
		tx.AddTxOut(wire.NewTxOut(0, []byte{0x6a, 1, data}))
		p := must(psbt.New(tx, 0))
		for i, m := range plainPayment.Inputs {
			p.Inputs[i].Set(psbt.InWitnessUTXO, nil, m.Value(psbt.InWitnessUTXO))
		}
		return p
	}
	if e, text := told(withData(0x11), withData(0x22), ""); e.SamePayees || !strings.Contains(text, "now pays 0 BTC to script:6a0122") {
		t.Error(text)
	}
}
