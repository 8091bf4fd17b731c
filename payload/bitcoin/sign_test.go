package bitcoin_test

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

func TestEverySighashTypeSigns(t *testing.T) {
	for _, c := range []struct {
		signer signer
		p      *psbt.Packet
	}{{group, create(plain)}, {group, create(recoverable)}, {heir, create(recoverable, byLeaf)}, {segwit, create(keyHash)}} {
		for _, h := range []uint32{0, 1, 2, 3, 0x81, 0x82, 0x83} {
			c.p.Inputs[1].SetUint32(psbt.InSighashType, h)
			wantValid(t, c.p, c.signer.finish(c.p))
			spend := must(read(c.p, c.signer.Key, ""))
			s, unusual := spend.Describe(), h > 1
			isCall := func(e payload.Effect) bool { return e.Action == payload.Call }
			if strings.HasPrefix(overrides(s), "sighash") != unusual || slices.ContainsFunc(s.Effects, isCall) != unusual || (s.Fee == nil) != unusual {
				t.Errorf("type %#x: %+v", h, s)
			}
			if h&2 != 0 && s.Outputs[1]["change"] != false {
				t.Errorf("type %#x leaves the outputs open, yet there is change", h)
			}
			job := spend.Jobs()[1]
			if digest, isECDSA := job.Hash.Sum(job.Message); isECDSA {
				job.Message = digest[:]
			}
			if s.Inputs[1]["sighash"] != hex.EncodeToString(job.Message) {
				t.Errorf("type %#x: the summary shows another sighash than is signed", h)
			}
		}
	}
}

func TestSighashesNeedNoKey(t *testing.T) {
	p := create(recoverable, byLeaf)
	anonymous := must(read(p, nil, ""))
	in := anonymous.Describe().Inputs[0]
	keyPath, scriptPath := must(read(p, group.Key, "")).Jobs()[0], must(read(p, heir.Key, "")).Jobs()[0]
	if in["sighash"] != hex.EncodeToString(keyPath.Message) || in["leaves"].([]map[string]any)[0]["sighash"] != hex.EncodeToString(scriptPath.Message) {
		t.Errorf("got %v", in)
	}
	if len(anonymous.Jobs()) != 0 || len(anonymous.Describe().Effects) != 2 {
		t.Error("without a key, something counts as one's own")
	}
}

func TestScriptPaths(t *testing.T) {
	for leaf, signers := range map[string][]signer{
		"pk(GROUP/<0;1>/*)":                                       {group},
		"and_v(v:pk(GROUP/<0;1>/*),after(800000))":                {group},
		"and_v(v:pk(GROUP/<0;1>/*),older(16))":                    {group},
		"multi_a(1,HEIR/<0;1>/*,GROUP/<0;1>/*)":                   {group},
		"multi_a(1,GROUP/<2;3>/*,GROUP/<0;1>/*)":                  {group},
		"multi_a(2,GROUP/<0;1>/*,THIEF/9,HEIR/<0;1>/*)":           {heir, group},
		"and_v(v:multi_a(2,HEIR/<0;1>/*,GROUP/<0;1>/*),older(9))": {group, heir},
	} {
		t.Run(leaf, func(t *testing.T) {
			first := create("tr(THIEF,{"+leaf+",pk(THIEF/1)})", byLeaf)
			p, output := first, payload.Output{}
			for _, s := range signers {
				if output.Fields["txid"] != "" {
					t.Fatal("complete before all have signed")
				}
				output = s.finish(p)
				p = must(psbt.Parse([]byte(output.Fields["psbt"])))
			}
			wantValid(t, first, output)
		})
	}
}

func TestInputsAreFoundUnderAnyConvention(t *testing.T) {
	for name, edit := range map[string]func(*psbt.Derivation){
		"no fingerprint": func(d *psbt.Derivation) { d.Fingerprint = [4]byte{} },
		"an origin": func(d *psbt.Derivation) {
			d.Fingerprint, d.Path = [4]byte{1}, append([]uint32{86 + 1<<31, 1 << 31, 1 << 31}, d.Path...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := create(plain)
			editDerivations(&p.Inputs[0], psbt.InTapBIP32Derivation, edit)
			wantValid(t, p, group.finish(p))
		})
	}
	t.Run("the output key", func(t *testing.T) {
		p := create(recoverable)
		p.Inputs[0].Delete(psbt.InTapBIP32Derivation)
		script := must(wallet(recoverable).Derive(0, 0)).Script
		p.Inputs[0].SetDerivation(psbt.InTapBIP32Derivation, psbt.Derivation{Key: script[2:], Path: []uint32{0, 0}})
		wantValid(t, p, group.finish(p))
	})
	t.Run("the descriptor", func(t *testing.T) {
		p := create(recoverable, byLeaf)
		p.Inputs[1].Delete(psbt.InTapBIP32Derivation, psbt.InTapLeafScript, psbt.InTapInternalKey, psbt.InTapMerkleRoot)
		if jobs := must(read(p, heir.Key, "")).Jobs(); len(jobs) != 1 {
			t.Errorf("%d jobs without the descriptor", len(jobs))
		}
		spend := must(read(p, heir.Key, recoverable))
		wantValid(t, p, must(spend.Finish(heir.sign(spend.Jobs()))))
	})
}

func TestFaultsNameTheInputAndField(t *testing.T) {
	aggregate := aggregateKey()
	type fault struct {
		key  *payload.Key
		p    *psbt.Packet
		edit func(*psbt.Map)
		want string
	}
	musig := must(psbt.Parse(must(bitcoin.Create(draft(must(descriptor.Default(aggregate, descriptor.Mainnet)))))))
	if len(must(read(musig, aggregate, "")).Jobs()) != 2 {
		t.Fatal("the untouched MuSig2 PSBT is not signed")
	}
	path := func(fingerprint []byte, steps ...uint32) func(*psbt.Map) {
		return func(m *psbt.Map) {
			editDerivations(m, psbt.InTapBIP32Derivation, func(d *psbt.Derivation) {
				if bytes.Equal(d.Key, m.Value(psbt.InTapInternalKey)) {
					d.Path = steps
					copy(d.Fingerprint[:], fingerprint)
				}
			})
		}
	}
	participants := func(key []byte, list ...[]byte) func(*psbt.Map) {
		return func(m *psbt.Map) {
			m.SetAggregate(psbt.InMuSig2Participants, psbt.Aggregate{Key: key, Participants: list})
		}
	}
	remove := func(types ...psbt.Type) func(*psbt.Map) { return func(m *psbt.Map) { m.Delete(types...) } }
	set := func(field psbt.Type, value ...byte) func(*psbt.Map) {
		return func(m *psbt.Map) { m.Set(field, nil, value) }
	}
	spends := func(amount int64, script []byte) func(*psbt.Map) {
		return func(m *psbt.Map) { m.SetWitnessUTXO(wire.NewTxOut(amount, script)) }
	}
	a, b, offCurve := aggregate.Participants[0], aggregate.Participants[1], append([]byte{2}, make([]byte, 32)...)
	for name, c := range map[string]fault{
		"a hardened step":           {aggregate, musig, path(nil, 1<<31, 1), "PSBT_IN_TAP_BIP32_DERIVATION: the path m/0h/1: a hardened step"},
		"a hardened step first":     {aggregate, musig, path(nil, 1<<31, 0, 1), "PSBT_IN_TAP_BIP32_DERIVATION: the path m/0h/0/1"},
		"hardened, no fingerprint":  {aggregate, musig, path(make([]byte, 4), 0, 1<<31+1), "PSBT_IN_TAP_BIP32_DERIVATION"},
		"a path to another key":     {aggregate, musig, path(nil, 0, 2), "PSBT_IN_TAP_BIP32_DERIVATION: the path m/0/2 leads to another key"},
		"a participant off curve":   {aggregate, musig, participants(aggregate.PublicKey, a, offCurve), "PSBT_IN_MUSIG2_PARTICIPANT_PUBKEYS: participant 1"},
		"participants out of order": {aggregate, musig, participants(aggregate.PublicKey, b, a), "PSBT_IN_MUSIG2_PARTICIPANT_PUBKEYS"},
		"a list under a child key":  {aggregate, musig, participants(must(aggregate.Child([]uint32{0, 1})), a, b), "PSBT_IN_MUSIG2_PARTICIPANT_PUBKEYS"},
		"no coin":                   {group.Key, create(plain), remove(psbt.InWitnessUTXO), "PSBT_IN_WITNESS_UTXO"},
		"a negative coin":           {group.Key, create(plain), spends(-1, nil), "PSBT_IN_WITNESS_UTXO"},
		"too much money":            {group.Key, create(plain), spends(21e6*coin, nil), "PSBT_IN_WITNESS_UTXO"},
		"another's coin":            {group.Key, create(plain), spends(coin, must(wallet("tr(THIEF)").Derive(0, 0)).Script), "PSBT_IN_TAP_MERKLE_ROOT"},
		"no tweak":                  {group.Key, create(plain), spends(coin, must(wallet("rawtr(GROUP/0/1)").Derive(0, 0)).Script), "PSBT_IN_WITNESS_UTXO: its output key lacks"},
		"a wrong root":              {group.Key, create(recoverable), set(psbt.InTapMerkleRoot, make([]byte, 32)...), "PSBT_IN_TAP_MERKLE_ROOT"},
		"an undefined sighash":      {group.Key, create(plain), set(psbt.InSighashType, 0x80, 0, 0, 0), "PSBT_IN_SIGHASH_TYPE"},
		"a wide sighash":            {segwit.Key, create(keyHash), set(psbt.InSighashType, 1, 1, 0, 0), "PSBT_IN_SIGHASH_TYPE"},
		"a false final witness":     {group.Key, create(plain), func(m *psbt.Map) { m.Finalize(wire.TxWitness{make([]byte, 64)}) }, "PSBT_IN_FINAL_SCRIPTWITNESS"},
		"too early":                 {heir.Key, create(recoverable, byLeaf), set(psbt.InSequence, 143, 0, 0, 0), "PSBT_IN_TAP_LEAF_SCRIPT: the script has a delay of 144 blocks"},
		"a leaf from elsewhere": {heir.Key, create(recoverable, byLeaf), func(m *psbt.Map) {
			leaf := m.Leaves()[0]
			leaf.Script = slices.Concat(leaf.Script[:33], []byte{0xac})
			m.SetLeaf(leaf)
		}, "PSBT_IN_TAP_LEAF_SCRIPT: the control block"},
		"no coin of wpkh()":   {segwit.Key, create(keyHash), func(m *psbt.Map) { remove(psbt.InNonWitnessUTXO)(m); remove(psbt.InWitnessUTXO)(m) }, "PSBT_IN_NON_WITNESS_UTXO: it is missing"},
		"another transaction": {segwit.Key, create(keyHash), set(psbt.InNonWitnessUTXO, create(plain, func(d *bitcoin.Draft) { d.Version = 0 }).Global.Value(psbt.GlobalUnsignedTx)...), "PSBT_IN_NON_WITNESS_UTXO: it is the transaction"},
		"an amount too low":   {segwit.Key, create(keyHash), spends(1000, must(wallet(keyHash).Derive(0, 1)).Script), "PSBT_IN_WITNESS_UTXO: its amount"},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.p.Clone()
			c.edit(&p.Inputs[1])
			_, err := read(p, c.key, "")
			wantError(t, err, "input 1, "+c.want)
		})
	}
}

func TestFinishRefusesWrongSignatures(t *testing.T) {
	shared := create("tr(THIEF,multi_a(2,GROUP/<0;1>/*,HEIR/<0;1>/*))", byLeaf)
	for s, p := range map[signer]*psbt.Packet{group: create(plain), heir: shared, segwit: create(keyHash)} {
		spend := must(read(p, s.Key, ""))
		signatures := s.sign(spend.Jobs())
		_, err := spend.Finish(signatures[:1])
		wantError(t, err, "takes 2 signatures")
		_, err = spend.Finish([]payload.Signature{signatures[0], signatures[0]})
		wantError(t, err, "input 1")
	}
}

func TestSigningKeepsOtherFieldsAndFreezesTheTransaction(t *testing.T) {
	p, key := create(plain), []byte("\x03abc\x00")
	p.Inputs[0].Set(psbt.InProprietary, key, []byte("kept"))
	p.Global.Set(psbt.GlobalTxModifiable, nil, []byte{0x83})
	signed := must(psbt.Parse([]byte(group.finish(p).Fields["psbt"])))
	if kept, _ := signed.Inputs[0].Get(psbt.InProprietary, key); string(kept) != "kept" || signed.Global.Value(psbt.GlobalTxModifiable)[0] != 0x80 {
		t.Errorf("got %s", signed.Base64())
	}
}

func TestACoinIsSpentOnce(t *testing.T) {
	p := create(plain)
	p.Inputs[1].SetUint32(psbt.InOutputIndex, 0)
	_, err := read(p, group.Key, "")
	wantError(t, err, "a second time")
}

func FuzzDecode(f *testing.F) {
	for _, p := range []*psbt.Packet{create(plain), create(recoverable, byLeaf), create(keyHash, func(d *bitcoin.Draft) { d.Version = 0 })} {
		f.Add(p.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if p, err := psbt.Parse(data); err == nil {
			_, _ = bitcoin.Finalize(p.Bytes()) // must not panic
		}
		for _, s := range []signer{{}, group, heir, segwit} {
			spend, err := bitcoin.Decode(payload.Request{Data: data}, s.Key)
			if err != nil {
				continue
			}
			summary, payments := spend.Describe(), 0
			for _, out := range summary.Outputs {
				if out["change"] != true {
					payments++
				}
			}
			if len(summary.Effects) < payments {
				t.Errorf("%d effects for %d payments", len(summary.Effects), payments)
			}
			_, _ = spend.Finish(s.sign(spend.Jobs())) // another's false signature may spoil it
		}
	})
}

func TestWorkIsBounded(t *testing.T) {
	p := create(plain)
	for i := range 16385 {
		p.Inputs[0].SetLeaf(psbt.Leaf{ControlBlock: fmt.Appendf(slices.Clone(group.PublicKey), "%032d", i)})
	}
	_, err := read(p, nil, "")
	wantError(t, err, "PSBT_IN_TAP_LEAF_SCRIPT: a PSBT may have at most 16384")

	p = create(plain)
	for i := range uint32(300) {
		p.Inputs[0].SetDerivation(psbt.InTapBIP32Derivation, psbt.Derivation{Key: must(group.Child([]uint32{i}))[1:], Path: []uint32{i}})
		for j := range 4 {
			p.Inputs[0].SetLeaf(psbt.Leaf{ControlBlock: fmt.Appendf(slices.Clone(group.PublicKey), "%031d%d", i, j)})
		}
	}
	_, err = read(p, group.Key, "")
	wantError(t, err, "more than 262144 steps")
}
