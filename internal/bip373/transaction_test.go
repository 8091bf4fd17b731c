package bip373_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tutti/tutti/internal/bip373"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
	"github.com/tutti/tutti/scheme/musig2"
	"github.com/tutti/tutti/share/derive"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var secrets = []*musig2.SecretKey{must(musig2.NewSecretKey(bytes.Repeat([]byte{1}, 32))), must(musig2.NewSecretKey(bytes.Repeat([]byte{2}, 32)))}

// unsigned spends from a wallet that has one aggregate on its key path and in a leaf.
func unsigned() *psbt.Packet { return withLeaf("pk") }

func withLeaf(fragment string) *psbt.Packet {
	a, b := secrets[0].PublicKey(), secrets[1].PublicKey()
	first, _ := derive.XPub(a[:], [32]byte{})
	second, _ := derive.XPub(b[:], [32]byte{})
	group := fmt.Sprintf("musig(%s,%s)", first, second)
	d := must(descriptor.Parse("tr(" + group + "/0/*," + fragment + "(" + group + "/1/*))"))
	return must(psbt.Parse(must(bitcoin.Create(bitcoin.Draft{
		Descriptor: d, Network: descriptor.Regtest, FeeRate: 1000,
		Coins:    []bitcoin.Coin{{TxID: strings.Repeat("0", 64), Output: 1, Amount: 100_000}},
		Payments: []bitcoin.Payment{{Address: must(must(d.Derive(0, 1)).Address(descriptor.Regtest)), Amount: bitcoin.Rest}},
	}))))
}

func signAll(session *bip373.Session) {
	var secretNonces []*musig2.SecretNonce
	for _, secret := range secrets {
		nonce, public, err := musig2.GenerateNonce(rand.Reader, secret.PublicKey(), musig2.NonceInputs{SecretKey: secret})
		secretNonces = append(secretNonces, must(nonce, err))
		session.SetNonce(secret.PublicKey(), public)
	}
	nonces, _ := session.Nonces()
	round := must(musig2.NewSession(session.Key, nonces, session.Sighash))
	for i, secret := range secrets {
		session.SetPartial(secret.PublicKey(), must(round.Sign(secretNonces[i], secret)))
	}
}

func ExampleOpen() {
	tx := must(bip373.Open(unsigned()))
	for _, session := range tx.Sessions {
		_, missing := session.Nonces()
		fmt.Printf("input %d, in a leaf: %t, nonces missing: %d\n", session.Input, session.LeafHash != nil, len(missing))
	}
	signAll(tx.Sessions[1])
	fmt.Println("complete:", must(tx.Finish()).Fields["transaction"] != "")
	// Output:
	// input 0, in a leaf: false, nonces missing: 2
	// input 0, in a leaf: true, nonces missing: 2
	// complete: true
}

func TestAnAggregateIsFoundByItsHash(t *testing.T) {
	tx := must(bip373.Open(withLeaf("pkh")))
	if len(tx.Sessions) != 2 {
		t.Fatalf("%d sessions", len(tx.Sessions))
	}
	signAll(tx.Sessions[1])
	if output := must(tx.Finish()); output.Fields["transaction"] == "" {
		t.Error(output.Fields["incomplete"])
	}
}

func TestFalseClaimsAreRefusedByField(t *testing.T) {
	path := func(steps ...uint32) func(*psbt.Map) {
		return func(in *psbt.Map) {
			for _, d := range in.Derivations(psbt.InTapBIP32Derivation) {
				if d.Path = steps; bytes.Equal(d.Key, in.Value(psbt.InTapInternalKey)) {
					in.SetDerivation(psbt.InTapBIP32Derivation, d)
				}
			}
		}
	}
	participants := func(edit func([][]byte)) func(*psbt.Map) {
		return func(in *psbt.Map) {
			a := in.Aggregates(psbt.InMuSig2Participants)[0]
			edit(a.Participants)
			in.SetAggregate(psbt.InMuSig2Participants, a)
		}
	}
	for _, test := range []struct {
		field psbt.Type
		words string
		edit  func(*psbt.Map)
	}{
		{psbt.InTapBIP32Derivation, "hardened", path(1<<31, 0)},
		{psbt.InTapBIP32Derivation, "another key", path(0, 1)},
		{psbt.InMuSig2Participants, "do not add up", participants(slices.Reverse)},
		{psbt.InMuSig2Participants, "", participants(func(keys [][]byte) { keys[1] = append([]byte{2}, make([]byte, 32)...) })},
		{psbt.InTapInternalKey, "key of the coin", func(in *psbt.Map) { in.Set(psbt.InTapMerkleRoot, nil, make([]byte, 32)) }},
		{psbt.InWitnessUTXO, "missing", func(in *psbt.Map) { in.Delete(psbt.InWitnessUTXO) }},
		{psbt.InSighashType, "", func(in *psbt.Map) { in.SetUint32(psbt.InSighashType, 0x101) }},
		{psbt.InMuSig2PartialSig, "does not verify", func(in *psbt.Map) { in.SetUint32(psbt.InSighashType, 2) }},
		{psbt.InMuSig2PubNonce, "no nonce", func(in *psbt.Map) { in.Delete(psbt.InMuSig2PubNonce) }},
		{psbt.InTapLeafScript, "does not commit", func(in *psbt.Map) {
			leaf := in.Leaves()[0]
			leaf.Script = append([]byte{0x61}, leaf.Script...)
			in.SetLeaf(leaf)
		}},
	} {
		packet := unsigned()
		signAll(must(bip373.Open(packet)).Sessions[0])
		test.edit(&packet.Inputs[0])
		_, err := bip373.Open(packet)
		if e, ok := errors.AsType[*psbt.FieldError](err); !ok || e.Type.String() != test.field.String() || !strings.Contains(err.Error(), test.words) {
			t.Errorf("got %v, want %q about %s", err, test.words, test.field)
		}
	}
}

func FuzzOpen(f *testing.F) {
	packet := unsigned()
	f.Add(packet.Bytes())
	signAll(must(bip373.Open(packet)).Sessions[0])
	f.Add(packet.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		packet, err := psbt.Parse(data)
		if err != nil {
			return
		}
		before := packet.Bytes()
		tx, err := bip373.Open(packet)
		if err != nil {
			return
		}
		if !bytes.Equal(packet.Bytes(), before) {
			t.Fatal("opening changed the PSBT")
		}
		if output, err := tx.Finish(); err == nil && must(bip373.Open(must(psbt.Parse([]byte(output.Fields["psbt"]))))).ID() != tx.ID() {
			t.Fatal("finishing changed the transaction")
		}
	})
}
