package bitcoin_test

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	btcecdsa "github.com/btcsuite/btcd/btcec/v2/ecdsa"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/curve"
	"github.com/tutti/tutti/internal/bip373"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share/derive"
)

const coin = 100_000_000

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A signer stands in for a group, with the whole secret key.
type signer struct {
	*payload.Key
	secret *btcec.PrivateKey
}

func newSigner(name string, algorithm payload.Algorithm) signer {
	seed := sha256.Sum256([]byte(name))
	secret, public := btcec.PrivKeyFromBytes(seed[:])
	return signer{&payload.Key{Algorithm: algorithm, PublicKey: public.SerializeCompressed(), ChainCode: sha256.Sum256(seed[:])}, secret}
}

var (
	group, heir, thief = newSigner("group", payload.BIP340), newSigner("heir", payload.BIP340), newSigner("thief", payload.BIP340)
	segwit             = newSigner("segwit", payload.ECDSA)
	recipient          = must(must(wallet("tr(THIEF)").Derive(0, 0)).Address(descriptor.Mainnet))
)

const (
	plain       = "tr(GROUP/<0;1>/*)"
	recoverable = "tr(GROUP/<0;1>/*,and_v(v:pk(HEIR/<0;1>/*),older(144)))"
	keyHash     = "wpkh(SEGWIT/<0;1>/*)"
)

func (s signer) xpub() string {
	xpub, _ := derive.XPub(s.PublicKey, s.ChainCode)
	return xpub
}

func wallet(text string) *descriptor.Descriptor {
	return must(descriptor.Parse(strings.NewReplacer("GROUP", group.xpub(), "HEIR", heir.xpub(), "THIEF", thief.xpub(), "SEGWIT", segwit.xpub()).Replace(text)))
}

func aggregateKey() *payload.Key {
	keys := musig2.SortKeys([]musig2.PublicKey{musig2.PublicKey(group.PublicKey), musig2.PublicKey(heir.PublicKey)})
	aggregate := must(musig2.AggregateKeys(keys)).Plain()
	return &payload.Key{Algorithm: payload.BIP340, PublicKey: aggregate[:], ChainCode: derive.MuSig2ChainCode(), Participants: [][]byte{keys[0][:], keys[1][:]}}
}

func (s signer) sign(jobs []payload.Job) (signatures []payload.Signature) {
	for _, job := range jobs {
		_, tweak, err := derive.Child(curve.Secp256k1, s.PublicKey, s.ChainCode, job.Path)
		var scalar btcec.ModNScalar
		scalar.SetByteSlice(must(tweak, err).Bytes())
		secret := btcec.PrivKeyFromScalar(scalar.Add(&s.secret.Key))
		if job.Taproot {
			secret = txscript.TweakTaprootPrivKey(*secret, job.MerkleRoot)
		}
		if digest, isECDSA := job.Hash.Sum(job.Message); isECDSA {
			signatures = append(signatures, payload.Signature{Bytes: btcecdsa.SignCompact(secret, digest[:], true)[1:]})
		} else {
			signatures = append(signatures, payload.Signature{Bytes: must(schnorr.Sign(secret, job.Message)).Serialize()})
		}
	}
	return signatures
}

func (s signer) finish(p *psbt.Packet) payload.Output {
	spend := must(read(p, s.Key, ""))
	return must(spend.Finish(s.sign(spend.Jobs())))
}

// draft spends one coin each at 0/0 and 0/1, and pays half a coin, with change at 1/2.
func draft(d *descriptor.Descriptor) bitcoin.Draft {
	funding := wire.NewMsgTx(2)
	funding.AddTxIn(&wire.TxIn{})
	for index := range uint32(2) {
		funding.AddTxOut(wire.NewTxOut(coin, must(d.Derive(0, index)).Script))
	}
	return bitcoin.Draft{
		Descriptor: d, Network: descriptor.Mainnet, Coins: must(bitcoin.FindCoins(d, descriptor.Mainnet, psbt.EncodeTransaction(funding))),
		Payments: []bitcoin.Payment{{Address: recipient, Amount: coin / 2}}, FeeRate: 2000, ChangeIndex: 2, Version: 2,
	}
}

func create(text string, edits ...func(*bitcoin.Draft)) *psbt.Packet {
	d := draft(wallet(text))
	for _, edit := range edits {
		edit(&d)
	}
	return must(psbt.Parse(must(bitcoin.Create(d))))
}

func byLeaf(d *bitcoin.Draft) { d.LeafNumber = 1 }

// read decodes for a signer who knows the request's descriptor.
func read(p *psbt.Packet, key *payload.Key, text string) (bip373.Spend, error) {
	return readKnowing(p, key, text, text)
}

func readKnowing(p *psbt.Packet, key *payload.Key, text, known string) (bip373.Spend, error) {
	request := payload.Request{Data: p.Bytes()}
	if key != nil && known != "" {
		key = new(*key)
		key.Wallets = []string{wallet(known).ID()}
	}
	if text != "" {
		request.Params = map[string]string{"descriptor": wallet(text).String()}
	}
	return bip373.Read(request, key)
}

func editDerivations(m *psbt.Map, field psbt.Type, edit func(*psbt.Derivation)) {
	for _, d := range m.Derivations(field) {
		edit(&d)
		m.SetDerivation(field, d)
	}
}

func overrides(s payload.Summary) string {
	var names []string
	for _, warning := range s.Warnings {
		if warning.Override != "" {
			names = append(names, warning.Override)
		}
	}
	return strings.Join(slices.Compact(names), " ")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

// wantValid runs the extracted transaction itself, against the coins of the PSBT that it came from.
func wantValid(t *testing.T, p *psbt.Packet, output payload.Output) *wire.MsgTx {
	t.Helper()
	if output.Fields["transaction"] != output.Text {
		t.Fatalf("not complete: %s", output.Fields["incomplete"])
	}
	tx, coins := must(psbt.ParseTransaction(must(hex.DecodeString(output.Text)))), txscript.NewMultiPrevOutFetcher(nil)
	for i, in := range tx.TxIn {
		out, _, err := p.Spent(i, in.PreviousOutPoint)
		coins.AddPrevOut(in.PreviousOutPoint, must(out, err))
	}
	for i, in := range tx.TxIn {
		out := coins.FetchPrevOutput(in.PreviousOutPoint)
		engine := must(txscript.NewEngine(out.PkScript, tx, i, txscript.StandardVerifyFlags, nil, txscript.NewTxSigHashes(tx, coins), out.Value, coins))
		if err := engine.Execute(); err != nil {
			t.Errorf("input %d: %v", i, err)
		}
	}
	return tx
}
