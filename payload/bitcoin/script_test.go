package bitcoin_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcutil/v2/hdkeychain"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// These have the keys that a descriptor calls HEIR and THIEF, and sign by ECDSA.
var segwitHeir, segwitThief = newSigner("heir", payload.ECDSA), newSigner("thief", payload.ECDSA)

const (
	multisig = "wsh(sortedmulti(2,SEGWIT/<0;1>/*,HEIR/<0;1>/*,THIEF/<0;1>/*))"
	// decaying is as Liana writes it: two keys together, or after a delay either alone.
	decaying = "wsh(or_d(multi(2,SEGWIT/<0;1>/*,HEIR/<0;1>/*),and_v(v:thresh(1,pkh(SEGWIT/<2;3>/*),a:pkh(HEIR/<2;3>/*)),older(144))))"
)

func byWay(leaf, way int) func(*bitcoin.Draft) {
	return func(d *bitcoin.Draft) { d.LeafNumber, d.Way = leaf, way }
}

func savedWallet(name string) string {
	return strings.TrimSpace(string(must(os.ReadFile("testdata/" + name))))
}

func TestMiniscriptWalletsHaveTheirAddresses(t *testing.T) {
	for name, want := range map[string]string{
		"desc-liana-a.txt": "bc1pl8ju2eslwte3k8wpngeltzz5r50g39wc93c6ujlk3tq9v6j2m97qvkxxv3",
		"desc-leaf-a.txt":  "bc1ppf9a8jc6lexvg5q5y4nwkh9gmmmerm5qvjfh6uuphw6rpq3lekdsehse99",
		"desc-wsh-a.txt":   "bc1q5azy73mxcmw59azw373vcvgtcshz38cep4s436gcvad5zvqz2cyq0vhnyc",
	} {
		d := must(descriptor.Parse(savedWallet(name)))
		if got := must(must(d.Derive(0, 0)).Address(descriptor.Mainnet)); got != want || d.String() != savedWallet(name) {
			t.Errorf("%s has the address %s, and is written as %s", name, got, d)
		}
	}
}

func TestLianasChangeIsProved(t *testing.T) {
	text := savedWallet("desc-liana-a.txt")
	root := must(hdkeychain.NewKeyFromString(must(wallet(text).Derive(0, 0)).Leaves[1].Keys[0].XPub))
	key := &payload.Key{Algorithm: payload.BIP340, PublicKey: must(root.ECPubKey()).SerializeCompressed(), ChainCode: [32]byte(root.ChainCode())}
	p := must(psbt.Parse(must(os.ReadFile("testdata/psbt-liana-change-a.psbt"))))
	spend := must(read(p, key, text))
	out := spend.Describe().Outputs[1]
	if out["change"] != true || out["amount"] != int64(249_000) || out["address"] != must(must(wallet(text).Derive(1, 0)).Address(descriptor.Mainnet)) || len(spend.Jobs()) == 0 {
		t.Errorf("got %v and %d jobs", out, len(spend.Jobs()))
	}
	if words := fmt.Sprint(spend.Describe().Lines); !strings.Contains(words, "the known wallet's, with this key at") {
		t.Errorf("change that others can spend too is called the key's: %s", words)
	}
	if must(readKnowing(p, key, text, "")).Describe().Outputs[1]["change"] != false {
		t.Error("an unknown descriptor proves change")
	}
}

// No signer is given the descriptor, so each reads the scripts in the PSBT.
func TestEachWayIsSignedAndPaidFor(t *testing.T) {
	secret := bytes.Repeat([]byte{9}, 32)
	const fallback = "tr(SEGWIT,andor(pkh(GROUP/<0;1>/*),after(900),and_v(v:pkh(HEIR/<0;1>/*),pk(THIEF/<0;1>/*))))"
	for _, c := range []struct {
		wallet    string
		leaf, way int
		signers   []signer
	}{
		{multisig, 0, 0, []signer{segwitThief, segwit}},
		{"sh(" + multisig + ")", 0, 0, []signer{segwit, segwitHeir}},
		{"wsh(pkh(SEGWIT/<0;1>/*))", 0, 1, []signer{segwit}},
		{decaying, 0, 1, []signer{segwit, segwitHeir}},
		{decaying, 0, 2, []signer{segwitHeir}},
		{fmt.Sprintf("wsh(and_v(v:pk(SEGWIT/<0;1>/*),sha256(%x)))", sha256.Sum256(secret)), 0, 0, []signer{segwit}},
		{fallback, 1, 1, []signer{heir, thief}},
		{fallback, 1, 2, []signer{group}},
		{"tr(THIEF,thresh(2,pk(GROUP/<0;1>/*),s:pk(HEIR/<0;1>/*),sln:older(4194309)))", 1, 2, []signer{group}},
	} {
		t.Run(fmt.Sprint(c.wallet, c.way), func(t *testing.T) {
			first := create(c.wallet, byWay(c.leaf, c.way), func(d *bitcoin.Draft) { d.Payments[0].Amount = bitcoin.Rest })
			hash := sha256.Sum256(secret)
			for i := range first.Inputs {
				first.Inputs[i].Set(psbt.InSHA256, hash[:], secret)
			}
			p, output := first, payload.Output{}
			for _, s := range c.signers {
				if lines := fmt.Sprint(must(read(p, s.Key, "")).Describe().Lines); output.Fields["txid"] != "" || !strings.Contains(lines, "about 2 sat/vB") {
					t.Fatalf("complete before all have signed, or at another rate: %s", lines)
				}
				output = s.finish(p)
				p = must(psbt.Parse([]byte(output.Fields["psbt"])))
			}
			tx := wantValid(t, first, output)
			// An ECDSA signature can come out a byte shorter than planned.
			if excess := 2*coin - tx.TxOut[0].Value - 2*int64((3*tx.SerializeSizeStripped()+tx.SerializeSize()+3)/4); excess < 0 || excess > 4 {
				t.Errorf("the fee is %d too high", excess)
			}
		})
	}
}

func TestOnlyKeysThatCanHelpSign(t *testing.T) {
	for way, want := range map[int]string{1: "[m/0/0 m/0/1]", 2: "[m/0/0 m/0/1 m/2/0 m/2/1]"} {
		var paths []string
		for _, job := range must(read(create(decaying, byWay(0, way)), segwit.Key, "")).Jobs() {
			paths = append(paths, job.Path.String())
		}
		if slices.Sort(paths); fmt.Sprint(paths) != want {
			t.Errorf("way %d is signed at %v", way, paths)
		}
	}
}

func TestEachPathThatSignsIsShown(t *testing.T) {
	for text, want := range map[string]string{
		decaying: "of this key at m/0/0 and m/2/0, by",
		"wsh(multi(1,SEGWIT/0/*,SEGWIT/2/*,SEGWIT/4/*,SEGWIT/6/*,SEGWIT/8/*,SEGWIT/<10;11>/*))": "at m/0/0 and m/2/0 and m/4/0 and m/6/0 and 2 more, by",
	} {
		p := create(text, byWay(0, 1+strings.Count(text, "older")), func(d *bitcoin.Draft) { d.Payments[0].Amount = bitcoin.Rest })
		if line := must(read(p, segwit.Key, "")).Describe().Lines[0]; !strings.Contains(line.Text, want) {
			t.Errorf("got %q, want %q", line.Text, want)
		}
	}
}

// Lightning's anchors have such a leaf, and can be swept beside the key's own coin.
func TestALeafOfLocksAloneIsFinalised(t *testing.T) {
	script := []byte{txscript.OP_16, txscript.OP_CHECKSEQUENCEVERIFY}
	tree := txscript.AssembleTaprootScriptTree(txscript.NewBaseTapLeaf(script))
	root, block := tree.RootNode.TapHash(), tree.LeafMerkleProofs[0].ToControlBlock(thief.secret.PubKey())
	anchor := must(txscript.PayToTaprootScript(txscript.ComputeTaprootOutputKey(thief.secret.PubKey(), root[:])))
	own := must(wallet(plain).Derive(0, 0)).Script
	for _, sequence := range []uint32{15, 16} {
		tx := wire.NewMsgTx(2)
		tx.TxIn = []*wire.TxIn{{PreviousOutPoint: wire.OutPoint{Index: 1}}, {PreviousOutPoint: wire.OutPoint{Index: 2}, Sequence: sequence}}
		tx.AddTxOut(wire.NewTxOut(coin, own))
		p := must(psbt.New(tx, 0))
		p.Inputs[0].SetWitnessUTXO(wire.NewTxOut(coin, own))
		p.Inputs[1].SetWitnessUTXO(wire.NewTxOut(330, anchor))
		p.Inputs[1].SetLeaf(psbt.Leaf{ControlBlock: must(block.ToBytes()), Script: script, Version: byte(txscript.BaseLeafVersion)})
		if output := group.finish(p); sequence == 16 {
			wantValid(t, p, output)
		} else if output.Fields["incomplete"] == "" {
			t.Error("it is spent too early")
		}
	}
}

func TestEverySighashTypeSignsAScriptHash(t *testing.T) {
	// Its script is too long for one byte to count.
	p := create("wsh(multi(1,SEGWIT/<0;1>/*" + strings.Repeat(",THIEF/9", 8) + "))")
	for _, h := range []uint32{1, 2, 3, 0x81, 0x82, 0x83} {
		p.Inputs[1].SetUint32(psbt.InSighashType, h)
		wantValid(t, p, segwit.finish(p))
	}
}

func TestScriptHashFaults(t *testing.T) {
	const recovery = "wsh(or_d(pk(HEIR/<0;1>/*),and_v(v:pkh(SEGWIT/<0;1>/*),older(144))))"
	nested := "sh(" + multisig + ")"
	for want, c := range map[string]struct {
		wallet string
		edit   func(*psbt.Map)
	}{
		"PSBT_IN_WITNESS_SCRIPT: it is missing":          {multisig, func(m *psbt.Map) { m.Delete(psbt.InWitnessScript) }},
		"PSBT_IN_WITNESS_SCRIPT: it is not the script":   {multisig, func(m *psbt.Map) { m.Set(psbt.InWitnessScript, nil, []byte{0x51}) }},
		"PSBT_IN_REDEEM_SCRIPT: it is missing":           {nested, func(m *psbt.Map) { m.Delete(psbt.InRedeemScript) }},
		"PSBT_IN_WITNESS_SCRIPT: the script has a delay": {recovery, func(*psbt.Map) {}},
		"PSBT_IN_WITNESS_SCRIPT: the key is in a script that cannot be signed for: it is not miniscript": {multisig, func(m *psbt.Map) {
			script := append([]byte{0x61}, m.Value(psbt.InWitnessScript)...)
			hash := sha256.Sum256(script)
			m.Delete(psbt.InNonWitnessUTXO)
			m.Set(psbt.InWitnessScript, nil, script)
			m.SetWitnessUTXO(wire.NewTxOut(coin, append([]byte{0, 32}, hash[:]...)))
		}},
	} {
		p := create(c.wallet)
		c.edit(&p.Inputs[0])
		_, err := read(p, segwit.Key, "")
		wantError(t, err, "input 0, "+want)
	}
}

func TestAScriptHashProvesItsFeeByThePreviousTransaction(t *testing.T) {
	p := create(multisig)
	for _, want := range []string{"", bitcoin.AllowUnprovedFee} {
		if got := overrides(must(read(p, segwit.Key, "")).Describe()); got != want {
			t.Errorf("it needs %q, want %q", got, want)
		}
		p.Inputs[0].Delete(psbt.InNonWitnessUTXO)
	}
}

func TestOnlyValidSignaturesAndPreimagesCount(t *testing.T) {
	p := create(multisig)
	spend := must(read(p, segwit.Key, ""))
	signatures := segwit.sign(spend.Jobs())
	_, err := spend.Finish([]payload.Signature{signatures[0], signatures[0]})
	wantError(t, err, "input 1: the signature for its script is not valid")

	// A co-signer's wrong signature neither completes the input nor spoils it.
	spoilt := must(psbt.Parse([]byte(segwitThief.finish(p).Fields["psbt"])))
	spoilt.Inputs[1].Set(psbt.InPartialSig, spoilt.Inputs[1].All(psbt.InPartialSig)[0].Key, spoilt.Inputs[0].All(psbt.InPartialSig)[0].Value)
	output := segwit.finish(spoilt)
	if output.Fields["incomplete"] != "input 1: it lacks signatures" {
		t.Fatalf("got %q", output.Fields["incomplete"])
	}
	wantValid(t, p, segwitHeir.finish(must(psbt.Parse([]byte(output.Text)))))

	hash := sha256.Sum256(make([]byte, 32))
	p = create(fmt.Sprintf("tr(THIEF,and_v(v:pk(GROUP/<0;1>/*),sha256(%x)))", hash), byLeaf)
	p.Inputs[0].Set(psbt.InSHA256, hash[:], hash[:])
	if reason := group.finish(p).Fields["incomplete"]; !strings.HasPrefix(reason, "input 0") || !strings.Contains(reason, "preimage") {
		t.Errorf("got %q", reason)
	}
}

func TestChangeOfAScriptHash(t *testing.T) {
	t.Parallel()
	twin, alone := strings.Replace(multisig, "HEIR/<0;1>", "HEIR/<0;19>", 1), "wsh(multi(1,SEGWIT/<0;1>/*,THIEF/<0;1>/*))"
	lost := strings.Replace(multisig, "HEIR/<0;1>", "HEIR/<0;20>", 1)
	// Each case spends coins of the first wallet, and has change of the second.
	for name, c := range map[string]struct {
		coins, change, given, known string
		want                        bool
	}{
		"a known wallet":             {multisig, multisig, multisig, multisig, true},
		"a known nested wallet":      {"sh(" + multisig + ")", "sh(" + multisig + ")", "sh(" + multisig + ")", "sh(" + multisig + ")", true},
		"no descriptor":              {multisig, multisig, "", multisig, false},
		"an unknown wallet":          {multisig, multisig, multisig, "", false},
		"a twin with another branch": {multisig, twin, twin, multisig, false},
		"a lower threshold":          {multisig, alone, alone, alone, false},
		"a far branch":               {lost, lost, lost, lost, false},
		"out to the key alone":       {multisig, keyHash, multisig, multisig, false},
		"in from the key alone":      {keyHash, multisig, multisig, multisig, false},
	} {
		p := create(c.coins)
		p.Outputs[1] = create(c.change).Outputs[1]
		if s := must(readKnowing(p, segwit.Key, c.given, c.known)).Describe(); s.Outputs[1]["change"] != c.want || (len(s.Effects) == 1) != c.want {
			t.Errorf("%s: %v", name, s.Lines)
		}
	}
}

func TestCreateNamesTheWays(t *testing.T) {
	for want, c := range map[string]struct {
		wallet string
		edit   func(*bitcoin.Draft)
	}{
		"way 1 has no lock, way 2 has a delay of 144 blocks": {decaying, byWay(0, 3)},
		"wsh() has one script":                               {decaying, byLeaf},
		"a key alone has one":                                {recoverable, byWay(0, 2)},
		"one is a height and the other a time":               {"wsh(and_v(v:pk(SEGWIT/<0;1>/*),after(900)))", func(d *bitcoin.Draft) { d.LockTime = 2e9 }},
	} {
		d := draft(wallet(c.wallet))
		c.edit(&d)
		_, err := bitcoin.Create(d)
		wantError(t, err, want)
	}
}

func TestScriptsAreBounded(t *testing.T) {
	p := create(multisig)
	p.Inputs[1].Set(psbt.InWitnessScript, nil, make([]byte, 1<<20))
	_, err := read(p, segwit.Key, "")
	wantError(t, err, "at most 1048576 opcodes")
}
