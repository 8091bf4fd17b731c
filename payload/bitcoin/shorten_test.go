package bitcoin_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

func TestALongSummaryFitsAScreen(t *testing.T) {
	payees := wallet("tr(THIEF/*)")
	address := func(i int) string { return must(must(payees.Derive(0, uint32(i))).Address(descriptor.Mainnet)) }
	p := create(recoverable, byLeaf, func(d *bitcoin.Draft) {
		d.Coins, d.Payments = spareCoins(2000), nil
		for i := range 300 { // the last payee gets the most, in outputs that are each the smallest
			d.Payments = append(d.Payments, bitcoin.Payment{Address: address(i), Amount: 10_000 + int64(i)}, bitcoin.Payment{Address: address(300), Amount: 1000})
		}
	})
	p.Inputs[1234].SetUint32(psbt.InSequence, 60_000)
	for i := range 100 {
		p.Inputs[i].SetUint32(psbt.InSighashType, 0x81)
	}
	whole := must(read(p, heir.Key, recoverable)).Describe()
	short, shortened := bitcoin.Shorten(whole)
	text := fmt.Sprint(short.Lines, short.Warnings)
	if count := len(short.Lines) + len(short.Warnings); !shortened || count > 20 {
		t.Fatalf("%d lines: %.3000s", count, text)
	}
	for _, want := range []string{
		"2000 BTC in 2000 coins of this key, 2000 of them by a script path", "0.0334485 BTC in 600 outputs",
		"0.003 BTC to " + address(300) + ", in 300 outputs", "0.00010299 BTC to " + address(299),
		"0.02972778 BTC in 293 payments to further payees are NOT listed; none gets more than 0.00010292 BTC",
		"input 1234 is valid only once its coin is 60000 blocks old; 1999 more", "99 more warnings", "proved to be the known wallet's, with this key at m/1/2", "sat/vB",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from %s", want, text)
		}
	}
	if overrides(short) != "sighash unproved-fee" || len(short.Inputs) != 2000 || len(short.Effects) != 700 || len(whole.Lines) < 4600 || strings.Contains(whole.Warnings[0].Text, "more") {
		t.Error("more than the words changed, or the whole summary did")
	}
}

func TestAShortSummaryStays(t *testing.T) {
	whole := must(read(create(plain), group.Key, "")).Describe()
	if short, shortened := bitcoin.Shorten(whole); shortened || !reflect.DeepEqual(short, whole) {
		t.Errorf("got %v", short)
	}
}
