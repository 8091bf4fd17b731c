package bitcoin_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
)

// unspendable is BIP-341's key that nobody has.
const unspendable = "50929b74c1a04954b78b4b6035e97a5e078a5a0f28ec96d547bfee9ace803ac0"

// groupKey returns the xpub of the key named wallet.
func (n *node) groupKey() string {
	_, key, _ := strings.Cut(n.print("descriptor", "descriptor", "wallet"), "(")
	key, _, _ = strings.Cut(key, "/")
	return key
}

// cosign signs the first input wherever a script has the outsider's key.
func (o outsider) cosign(n *node, p *psbt.Packet) {
	tx, err := p.Unsigned()
	n.Check(err)
	spent, _, err := p.Spent(0, tx.TxIn[0].PreviousOutPoint)
	n.Check(err)
	in, hashes := &p.Inputs[0], txscript.NewTxSigHashes(tx, txscript.NewCannedPrevOutputFetcher(spent.PkScript, spent.Value))
	if script := in.Value(psbt.InWitnessScript); script != nil {
		signature, err := txscript.RawTxInWitnessSignature(tx, hashes, 0, spent.Value, script, txscript.SigHashAll, o.key)
		n.Check(err)
		in.Set(psbt.InPartialSig, o.key.PubKey().SerializeCompressed(), signature)
	}
	for _, l := range in.Leaves() {
		if xOnly, leaf := schnorr.SerializePubKey(o.key.PubKey()), txscript.NewBaseTapLeaf(l.Script); bytes.Contains(l.Script, xOnly) {
			signature, err := txscript.RawTxInTapscriptSignature(tx, hashes, 0, spent.Value, spent.PkScript, leaf, txscript.SigHashDefault, o.key)
			n.Check(err)
			hash := leaf.TapHash()
			in.Set(psbt.InTapScriptSig, append(xOnly, hash[:]...), signature)
		}
	}
}

func (o outsider) hex() string { return fmt.Sprintf("%x", o.key.PubKey().SerializeCompressed()) }

// A way is one spending path of a wallet, and who takes it.
type way struct {
	flags     []string
	outsiders []outsider
	group     bool
	// delay is how many confirmations the coin needs.
	delay int
}

// spendBy pays a new coin away with change, and gives no signer the descriptor.
func (n *node) spendBy(wallet string, w way) {
	n.Helper()
	n.fund(n.address(wallet, "0", "4"))
	recipient := newOutsider(n.Stage).address
	create := []string{"psbt", "create", "--descriptor", wallet, "--funding", "deposit.hex", "--to", recipient + "=0.25btc", "--fee-rate", "2", "--change-index", "5"}
	p := n.packet(n.print("psbt", append(create, w.flags...)...))
	for _, o := range w.outsiders {
		o.cosign(n, p)
	}
	n.write("spend.psbt", p.Base64())
	var raw string
	if w.group {
		raw = n.Sign([]string{"alice", "carol"}, "wallet", "--psbt", "spend.psbt", "--network", "regtest").Field("signed", "transaction")
	} else {
		raw = n.Run("alice", "psbt", "finalize", "--psbt", "spend.psbt").Field("signed", "transaction")
	}
	if w.delay > 0 {
		if _, err := n.broadcast(raw); err == nil || !strings.Contains(err.Error(), "sequence locks") {
			n.Fatalf("before its delay: %v", err)
		}
		n.mine(w.delay - 1)
	}
	n.wantPaid(n.confirm(raw), recipient, n.address(wallet, "1", "5"))
}

func (n *node) wantPaid(tx *wire.MsgTx, recipient, change string) {
	n.Helper()
	left := tx.TxOut[1].Value
	n.wantOutput(tx, 0, recipient, coin/4)
	n.wantOutput(tx, 1, change, left)
	// An ECDSA signature can come out a byte or two shorter than planned.
	if excess := 3*coin/4 - left - 2*virtualSize(tx); excess < 0 || excess > 4 {
		n.Errorf("the fee is %d too high", excess)
	}
}

func TestEachPathOfALianaWalletSpends(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	n.found("frost-bip340", 2, 3)
	group, partner, lawyer := n.groupKey(), newOutsider(n.Stage), newOutsider(n.Stage)
	wallet := fmt.Sprintf("tr(%s,{and_v(v:pk(%[2]s/<0;1>/*),pk(%[3]s)),{and_v(v:multi_a(1,%[2]s/<2;3>/*,%[3]s),older(3)),and_v(v:pk(%[4]s),older(6))}})",
		unspendable, group, partner.hex(), lawyer.hex())
	for _, w := range []way{
		{[]string{"--leaf", "1"}, []outsider{partner}, true, 0},
		{[]string{"--leaf", "2"}, nil, true, 3},
		{[]string{"--leaf", "3"}, []outsider{lawyer}, false, 6},
	} {
		n.spendBy(wallet, w)
	}
	// With one primary key, Liana makes it the internal one.
	wallet = fmt.Sprintf("tr(%s/<0;1>/*,and_v(v:multi_a(2,%s,%s),older(3)))", group, partner.hex(), lawyer.hex())
	n.spendBy(wallet, way{nil, nil, true, 0})
	n.spendBy(wallet, way{[]string{"--leaf", "1"}, []outsider{partner, lawyer}, false, 3})
}

func TestAGroupIsOneSignerOfAScriptHash(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	n.found("dkls23", 2, 3)
	group, first, second := n.groupKey(), newOutsider(n.Stage), newOutsider(n.Stage)
	keys := fmt.Sprintf("%s/<0;1>/*,%s,%s", group, first.hex(), second.hex())
	n.spendBy("wsh(sortedmulti(2,"+keys+"))", way{nil, []outsider{first}, true, 0})
	n.spendBy("sh(wsh(multi(2,"+keys+")))", way{nil, []outsider{second}, true, 0})
	decaying := fmt.Sprintf("wsh(or_d(multi(2,%s),and_v(v:pkh(%s/<2;3>/*),older(3))))", keys, group)
	n.spendBy(decaying, way{nil, []outsider{first, second}, false, 0})
	n.spendBy(decaying, way{[]string{"--way", "2"}, nil, true, 3})
}
