package bitcoin_test

import (
	"strings"
	"testing"
)

func TestWalletGuide(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	recipient := newOutsider(n.Stage).address
	guide := n.Guide("docs/guides/bitcoin-wallet.md")
	guide.Words["RECIPIENT"] = recipient
	guide.Next() // the key
	guide.Next() // the backups
	addresses := guide.Next()
	if addresses["alice"] != addresses["bob"] {
		t.Fatalf("the addresses differ: %v", addresses)
	}
	n.fund(addresses["alice"])
	if shown := guide.Next()["alice"]; !strings.Contains(shown, "0.25 BTC to "+recipient) || !strings.Contains(shown, "proved to be this key's at m/1/0") {
		t.Errorf("the summary lacks the payment or the change:\n%s", shown)
	}
	guide.Next()
	first, err := n.broadcast(n.read("spend.hex"))
	n.Check(err)
	guide.Words["TXID"] = first
	if shown := guide.Next()["alice"]; !strings.Contains(shown, "replaces the payment that you signed") || !strings.Contains(shown, "payees and amounts are the same") {
		t.Errorf("the summary does not tell of the replacement:\n%s", shown)
	}
	guide.Next()
	spend := n.confirm(n.read("faster.hex"))
	n.wantOutput(spend, 0, recipient, coin/4)
	change := n.Run("bob", "address", "savings", "--network", "regtest", "--change", "1", "--index", "0").Field("address", "address")
	n.wantOutput(spend, 1, change, coin*3/4-10*virtualSize(spend))
}

func TestRecoveryGuide(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	recipient, newWallet := newOutsider(n.Stage).address, newOutsider(n.Stage).address
	guide := n.Guide("docs/guides/taproot-wallet.md")
	guide.Words["RECIPIENT"], guide.Words["NEW_WALLET"] = recipient, newWallet
	guide.Next() // the wallet's key
	guide.Next() // the key for rescue
	guide.Next() // the descriptor
	addresses := guide.Next()
	if addresses["alice"] != addresses["bob"] {
		t.Fatalf("the addresses differ: %v", addresses)
	}
	n.fund(addresses["alice"])
	if shown := guide.Next()["alice"]; !strings.Contains(shown, "0.25 BTC to "+recipient) || !strings.Contains(shown, "proved to be the known wallet's, with this key at m/1/0") {
		t.Errorf("the summary lacks the payment or the change:\n%s", shown)
	}
	guide.Next()
	spend := n.confirm(n.read("spend.hex"))
	n.wantOutput(spend, 0, recipient, coin/4)
	if len(spend.TxIn[0].Witness) != 1 {
		t.Error("the group did not spend by the key path")
	}

	guide.Next()
	n.mine(142) // the coin has 143 confirmations, one short
	if _, err := n.broadcast(n.read("rescue.hex")); err == nil || !strings.Contains(err.Error(), "sequence locks") {
		t.Fatalf("a block before the delay is over: %v", err)
	}
	n.mine(1)
	rescue := n.confirm(n.read("rescue.hex"))
	n.wantOutput(rescue, 0, newWallet, spend.TxOut[1].Value-2*virtualSize(rescue))
	if len(rescue.TxIn[0].Witness) != 3 {
		t.Error("the rescue did not spend by a script")
	}
}
