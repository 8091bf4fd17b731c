package bitcoin_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/address/v2/bech32"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/payload/bitcoin/walletfile"
)

// withoutPaths spends one coin from each script, and has no other fields.
func withoutPaths(change []byte, scripts ...[]byte) *psbt.Packet {
	tx := wire.NewMsgTx(2)
	for i := range scripts {
		tx.AddTxIn(wire.NewTxIn(&wire.OutPoint{Hash: [32]byte{1}, Index: uint32(i)}, nil, nil))
	}
	tx.AddTxOut(wire.NewTxOut(int64(len(scripts))*coin-1000, change))
	p := must(psbt.New(tx, 0))
	for i, script := range scripts {
		p.Inputs[i].SetWitnessUTXO(wire.NewTxOut(coin, script))
	}
	return p
}

func TestCoinsAndChangeWithoutPathsAreFound(t *testing.T) {
	for text, s := range map[string]signer{plain: group, keyHash: segwit} {
		script := func(branch int, index uint32) []byte { return must(wallet(text).Derive(branch, index)).Script }
		p := withoutPaths(script(1, 7), script(1, 30), script(0, 4))
		spend := must(read(p, s.Key, ""))
		summary := spend.Describe()
		if got := fmt.Sprintln(summary.Inputs[0]["path"], summary.Inputs[1]["path"], summary.Outputs[0]["path"]); got != "m/1/30 m/0/4 m/1/7\n" {
			t.Errorf("%s: found %s", text, got)
		}
		if unproved := s.Algorithm == payload.ECDSA; unproved != (overrides(summary) == "unproved-fee") || unproved != (summary.Fee == nil) {
			t.Errorf("%s: the fee %v needs %q", text, summary.Fee, overrides(summary))
		}
		wantValid(t, p, s.finish(p))
	}
}

// amongForeigners ends with the last coin of the search range, and the first beyond it.
func amongForeigners(count int) *psbt.Packet {
	var scripts [][]byte
	for i := range count {
		program := sha256.Sum256(fmt.Append(nil, i))
		scripts = append(scripts, append([]byte{0x51, 32}, program[:]...))
	}
	d := wallet(plain)
	return withoutPaths(scripts[0], append(scripts, must(d.Derive(1, descriptor.SearchRange-1)).Script, must(d.Derive(0, descriptor.SearchRange)).Script)...)
}

// A search for each of these inputs would take eight million derivations.
func TestOneSearchServesAllInputs(t *testing.T) {
	jobs := must(read(amongForeigners(4000), group.Key, "")).Jobs()
	if len(jobs) != 1 || jobs[0].Path.String() != "m/1/999" {
		t.Errorf("got the jobs %v", jobs)
	}
}

func TestAKeySignsWhatItsExportsLeadTo(t *testing.T) {
	cosigner := must(walletfile.CosignerKey(segwit.Key, descriptor.Mainnet))
	for text, s := range map[string]signer{
		must(walletfile.Export(wallet(plain), walletfile.Sparrow, descriptor.Mainnet)):   group,
		must(walletfile.Export(wallet(keyHash), walletfile.Sparrow, descriptor.Mainnet)): segwit,
		"wsh(sortedmulti(1,HEIR/**," + cosigner + "/**))":                                segwit,
	} {
		p := create(text)
		wantValid(t, p, s.finish(p))
	}
}

// The other wallet writes the PSBT from the export, and the group knows only its own descriptor.
func TestChangeIsProvedInThePSBTOfAnExport(t *testing.T) {
	cosigner := "wsh(sortedmulti(2,[0123abcd/48h/0h/0h/2h]HEIR/**," + must(walletfile.CosignerKey(segwit.Key, descriptor.Mainnet)) + "/**))"
	for text, s := range map[string]signer{plain: group, recoverable: group, keyHash: segwit, multisig: segwit, cosigner: segwit} {
		exported := must(walletfile.Read(must(walletfile.Export(wallet(text), walletfile.BSMS, descriptor.Mainnet)), nil))
		p := create(exported.String())
		if spend := must(read(p, s.Key, text)); len(spend.Jobs()) != 2 || spend.Describe().Outputs[1]["change"] != true {
			t.Errorf("%s: %v", text, spend.Describe().Lines)
		}
		if jobs := must(read(p, s.Key, "")).Jobs(); len(jobs) != 2 {
			t.Errorf("%s: %d jobs without the descriptor", text, len(jobs))
		}
	}
}

func TestFutureAddresses(t *testing.T) {
	encode := func(how func(string, []byte) (string, error), prefix string, version byte, size int) string {
		return must(how(prefix, append([]byte{version}, must(bech32.ConvertBits(make([]byte, size), 8, 5, true))...)))
	}
	for _, c := range []struct {
		version byte
		size    int
	}{{1, 20}, {1, 40}, {2, 32}, {16, 2}} {
		address := encode(bech32.EncodeM, "bc", c.version, c.size)
		p := create(plain, func(d *bitcoin.Draft) { d.Payments[0].Address = strings.ToUpper(address) })
		summary := must(read(p, group.Key, "")).Describe()
		script := hex.EncodeToString(append([]byte{0x50 + c.version, byte(c.size)}, make([]byte, c.size)...))
		if summary.Outputs[0]["script"] != script || summary.Effects[0].To != address || len(summary.Warnings) != 1 || !strings.Contains(summary.Warnings[0].Text, "future") {
			t.Errorf("%s: %v, %v", address, summary.Outputs[0], summary.Warnings)
		}
	}
	for _, address := range []string{
		encode(bech32.Encode, "bc", 2, 32), encode(bech32.EncodeM, "tb", 2, 32), encode(bech32.EncodeM, "bc", 17, 32),
		encode(bech32.EncodeM, "bc", 2, 1), encode(bech32.EncodeM, "bc", 2, 41), encode(bech32.EncodeM, "bc", 0, 20),
		"BC" + encode(bech32.EncodeM, "bc", 2, 32)[2:],
	} {
		_, err := bitcoin.NormalizeAddress(address, descriptor.Mainnet)
		wantError(t, err, "no address on mainnet")
	}
}
