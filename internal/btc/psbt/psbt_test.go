package psbt

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/btcsuite/btcd/btcec/v2"
	"github.com/btcsuite/btcd/wire/v2"
	"golang.org/x/text/encoding/unicode"
)

var point, offCurve = btcec.Generator().SerializeCompressed(), append([]byte{2}, make([]byte, 32)...)

// sample has two inputs, one output, and an unknown field in each kind of map.
func sample(version uint32) *Packet {
	tx := &wire.MsgTx{Version: 2, LockTime: 9, TxIn: []*wire.TxIn{{Sequence: 5}, {PreviousOutPoint: wire.OutPoint{Index: 1}}}, TxOut: []*wire.TxOut{{Value: 7, PkScript: []byte{0x51}}}}
	p, err := New(tx, version)
	if err != nil {
		panic(err)
	}
	for s, m := range []*Map{&p.Global, &p.Inputs[0], &p.Outputs[0]} {
		m.Set(Type{scope(s), 0x1234}, []byte("b"), []byte("\xff\xfe unknown"))
		m.Set(Type{scope(s), 0x1234}, []byte("a"), nil)
	}
	p.Inputs[0].SetWitnessUTXO(tx.TxOut[0])
	p.Inputs[0].Set(InNonWitnessUTXO, nil, EncodeTransaction(tx))
	p.Inputs[0].SetDerivation(InTapBIP32Derivation, Derivation{Key: point[1:], LeafHashes: [][32]byte{{1}}, Path: []uint32{0, 7}})
	p.Inputs[0].SetAggregate(InMuSig2Participants, Aggregate{point, [][]byte{point, point}})
	p.Outputs[0].Set(OutTapTree, nil, tree(1, 2, 2))
	return p
}

func tree(depths ...byte) (b []byte) {
	for _, depth := range depths {
		b = AppendTreeLeaf(b, depth, 0xc0, []byte{0x51})
	}
	return b
}

func wantError(t *testing.T, data []byte, want string) {
	t.Helper()
	if _, err := Parse(data); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestEveryFormGivesTheSameBytes(t *testing.T) {
	for _, version := range []uint32{0, 2} {
		p := sample(version)
		text, digits := p.Base64(), hex.EncodeToString(p.Bytes())
		forms := []string{
			string(p.Bytes()), text, digits, "0x" + strings.ToUpper(digits), fmt.Sprintf("% x", p.Bytes()), "\ufeff" + text + "\r\n", `"` + text + `"`,
			regexp.MustCompile(".{64}").ReplaceAllString(text, "$0\r\n  "), base64.RawURLEncoding.EncodeToString(p.Bytes()),
		}
		for _, order := range []unicode.Endianness{unicode.BigEndian, unicode.LittleEndian} {
			marked, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text + "\r\n")
			forms = append(forms, marked)
			wantError(t, []byte(marked[2:]), "UTF-16 without a byte-order mark")
		}
		for _, form := range forms {
			if got, err := Parse([]byte(form)); err != nil || !bytes.Equal(got.Bytes(), p.Bytes()) {
				t.Errorf("%.30q: %v", form, err)
			}
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	p := sample(0)
	whole := p.Bytes()
	for end := len(magic); end < len(whole); end++ {
		wantError(t, whole[:end], "cut short")
	}
	for want, data := range map[string][]byte{
		"1 bytes follow": append(p.Bytes(), 0),
		"global map, field 0x1234: its key appear": bytes.Replace(whole, []byte("\x34\x12a"), []byte("\x34\x12b"), 1),
		"shortest form":   bytes.Replace(whole, []byte("\x34\x12a"), []byte("\x34\x00a"), 1),
		"raw transaction": fmt.Appendf(nil, "%x", p.Global.Value(GlobalUnsignedTx)),
		"odd number":      fmt.Appendf(nil, "%x0", whole),
		"letter case":     []byte(strings.ToUpper(p.Base64())),
		"at character 9":  []byte("cHNidP8B!AAA"),
		"saved as text":   bytes.ToValidUTF8(whole, []byte("\ufffd")),
		"is empty":        []byte("\n"),
		"no PSBT":         []byte("hello"),
		"limit is 16 MiB": append([]byte(magic), make([]byte, MaxSize)...),
	} {
		wantError(t, data, want)
	}
}

func TestFieldsAreChecked(t *testing.T) {
	for _, f := range []Field{
		{GlobalVersion, nil, []byte{1, 0, 0, 0}},
		{GlobalUnsignedTx, nil, sample(0).Global.Value(GlobalUnsignedTx)},
		{GlobalInputCount, nil, appendSize(nil, MaxInputs+1)},
		{GlobalOutputCount, nil, appendSize(nil, 1<<63)},
		{InNonWitnessUTXO, nil, []byte{2, 0, 0, 0, 0xfe, 0, 0, 9, 0}},
		{InWitnessUTXO, nil, make([]byte, 10)},
		{InSighashType, []byte{0}, make([]byte, 4)},
		{InPartialSig, point, nil},
		{InFinalScriptWitness, nil, []byte{2, 0}},
		{InRequiredHeightLocktime, nil, make([]byte, 4)},
		{InRequiredTimeLocktime, nil, []byte{1, 0, 0, 0}},
		{InTapKeySig, nil, make([]byte, 66)},
		{InTapScriptSig, point[1:], make([]byte, 64)},
		{InTapLeafScript, append(slices.Clone(point), 0), []byte{0xc0}},
		{InTapLeafScript, point, nil},
		{InTapInternalKey, nil, offCurve[1:]},
		{InTapBIP32Derivation, point[1:], append(appendSize(nil, 1<<59), 0, 0, 0, 0)},
		{InBIP32Derivation, point, make([]byte, 8+4*MaxPathSteps)},
		{InMuSig2Participants, point[1:], point},
		{InMuSig2Participants, point, slices.Concat(point, offCurve)},
		{InMuSig2PubNonce, slices.Concat(point, point), slices.Concat(point, offCurve)},
		{InMuSig2PartialSig, slices.Concat(point, offCurve), make([]byte, 32)},
		{InProprietary, []byte{5, 0}, nil},
		{OutTapTree, nil, nil}, {OutTapTree, nil, tree(1)}, {OutTapTree, nil, tree(0, 0)}, {OutTapTree, nil, tree(2, 1, 2)}, {OutTapTree, nil, tree(1, 1, 1, 1)},
	} {
		p := sample(2)
		[]*Map{&p.Global, &p.Inputs[0], &p.Outputs[0]}[f.Type.scope].Set(f.Type, f.Key, f.Value)
		wantError(t, p.Bytes(), f.Type.scope.place(0)+", "+f.Type.String())
	}
	p := sample(2)
	p.Inputs[1].Delete(InOutputIndex)
	wantError(t, p.Bytes(), "input 1, PSBT_IN_OUTPUT_INDEX: it is missing")
	p = sample(0)
	p.Inputs[1].SetUint32(InSequence, 1)
	wantError(t, p.Bytes(), "input 1, PSBT_IN_SEQUENCE: a PSBT of version 0 cannot")
}

func TestTheLockTimeOfVersion2(t *testing.T) {
	const time = firstTime
	for locks, want := range map[[4]uint32]int64{ // each input's height and time
		{}: 9, {5, 0, 6, 0}: 6, {5, time, 0, 0}: 5, {5, time + 2, 0, time}: time + 2, {7, time, 6, time}: 7, {5, 0, 0, time}: -1,
	} {
		p := sample(2)
		for i, lock := range locks {
			if lock != 0 {
				p.Inputs[i/2].SetUint32([]Type{InRequiredHeightLocktime, InRequiredTimeLocktime}[i%2], lock)
			}
		}
		if tx, err := p.Unsigned(); (err != nil) != (want < 0) || err == nil && int64(tx.LockTime) != want {
			t.Errorf("%v: %v, %v", locks, tx, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample(0).Bytes())
	f.Add(sample(2).Bytes())
	f.Add([]byte(sample(0).Base64()))
	f.Add(fmt.Appendf(nil, "%x", sample(2).Bytes()))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse(data)
		if err != nil {
			return
		}
		if !bytes.HasPrefix(data, []byte(magic)) {
			data, _ = decodeText(data)
		}
		if !bytes.Equal(p.Bytes(), data) {
			t.Error("it is written back differently")
		}
		if tx, err := p.Unsigned(); err == nil && (len(tx.TxIn) != len(p.Inputs) || len(tx.TxOut) != len(p.Outputs)) {
			t.Error("the transaction does not match the maps")
		}
	})
}

func FuzzParseTransaction(f *testing.F) {
	f.Add(sample(0).Global.Value(GlobalUnsignedTx))
	f.Add(EncodeTransaction(&wire.MsgTx{TxIn: []*wire.TxIn{{Witness: wire.TxWitness{{1}, nil}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if tx, err := ParseTransaction(data); err == nil && !bytes.Equal(EncodeTransaction(tx), data) {
			t.Error("it is written back differently")
		}
	})
}
