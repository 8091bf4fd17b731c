package bitcoin_test

import (
	"strings"
	"testing"
)

func TestANodeTakesEachBumpedPayment(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	n.found("dkls23", 2, 2)
	wallet, recipient := n.print("descriptor", "descriptor", "wallet"), newOutsider(n.Stage).address
	n.fund(n.address(wallet, "0", "1"))
	n.write("spare.hex", n.read("deposit.hex"))
	n.fund(n.address(wallet, "0", "0"))
	send := func(file string, args ...string) (raw, id string) {
		t.Helper()
		n.print("psbt", append(args, "--out", file)...)
		raw = n.Sign([]string{"alice", "bob"}, "wallet", "--psbt", file, "--network", "regtest").Field("signed", "transaction")
		id, err := n.broadcast(raw)
		n.Check(err)
		return raw, id
	}
	first, id := send("1.psbt", "psbt", "create", "wallet", "--funding", "deposit.hex", "--to", recipient+"=rest", "--fee-rate", "2")
	// 3 sat/vB is the least that the rules allow.
	second, id := send("2.psbt", "psbt", "bump", "wallet", "--txid", id, "--from-payee", recipient, "--fee-rate", "3")
	_, id = send("3.psbt", "psbt", "bump", "wallet", "--txid", id, "--funding", "spare.hex", "--fee-rate", "4")
	if _, err := n.broadcast(first); err == nil || !strings.Contains(err.Error(), "insufficient") {
		t.Errorf("the first payment is not outbid: %v", err)
	}
	var mined struct {
		Hex           string
		Confirmations int
	}
	n.mine(1)
	n.Check(n.call(&mined, "getrawtransaction", id, 1))
	last := n.parse(mined.Hex)
	if mined.Confirmations != 1 || len(last.TxIn) != 2 {
		t.Errorf("%d confirmations and %d inputs", mined.Confirmations, len(last.TxIn))
	}
	n.wantOutput(last, 0, recipient, n.parse(second).TxOut[0].Value)
	n.wantOutput(last, 1, n.address(wallet, "1", "0"), last.TxOut[1].Value)
}
