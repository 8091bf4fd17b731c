package bitcoin

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
)

// Finalize turns a PSBT's signatures into witnesses wherever a Taproot, wpkh() or
// wsh() input has enough, and runs each witness through the script engine.
//
// The output's text is the transaction in hex if that is complete, and otherwise
// the PSBT in base64. Its fields are "psbt", and then either "transaction" and
// "txid", or "incomplete", which says what the first unfinished input lacks.
func Finalize(data []byte) (payload.Output, error) {
	packet, err := psbt.Parse(data)
	if err != nil {
		return payload.Output{}, err
	}
	t, err := open(packet)
	if err != nil {
		return payload.Output{}, err
	}
	if len(t.tx.TxIn) == 0 || len(t.tx.TxOut) == 0 {
		return payload.Output{}, errors.New("the transaction has no inputs, or no outputs")
	}
	for i := range packet.Inputs {
		if err := t.checkFinal(i); err != nil {
			return payload.Output{}, err
		}
	}
	return t.finalize(func(int, error) bool { return false })
}

// finalize leaves an input that it cannot finish as it is, unless the reason is fatal.
func (t *transaction) finalize(isFatal func(index int, reason error) bool) (payload.Output, error) {
	fields := map[string]string{}
	for i := range t.packet.Inputs {
		err := t.finalizeInput(i)
		if err != nil && isFatal(i, err) {
			return payload.Output{}, err
		}
		if err != nil && fields["incomplete"] == "" {
			fields["incomplete"] = err.Error()
		}
	}
	fields["psbt"] = t.packet.Base64()
	if fields["incomplete"] != "" {
		return payload.Output{Text: fields["psbt"], Fields: fields}, nil
	}
	tx, err := t.packet.Extract()
	if err != nil {
		return payload.Output{}, err
	}
	fields["transaction"], fields["txid"] = hex.EncodeToString(psbt.EncodeTransaction(tx)), tx.TxID()
	return payload.Output{Text: fields["transaction"], Fields: fields}, nil
}

func (t *transaction) finalizeInput(index int) (err error) {
	m, script := &t.packet.Inputs[index], t.coins[index].PkScript
	var witness wire.TxWitness
	var field psbt.Type
	var scriptSig []byte
	switch {
	case m.IsFinal():
		return nil
	case txscript.IsPayToWitnessPubKeyHash(script):
		field, witness = psbt.InPartialSig, t.keyHashWitness(index)
	case !txscript.IsPayToTaproot(script):
		field = psbt.InPartialSig
		if scriptSig, witness, err = t.scriptHashWitness(index); err != nil {
			return err
		}
	case m.Has(psbt.InTapKeySig):
		field, witness = psbt.InTapKeySig, wire.TxWitness{m.Value(psbt.InTapKeySig)}
		if !t.allows(index, schnorrHashType(witness[0])) {
			return field.Errorf(index, "its sighash type is not the one that the input asks for")
		}
	default:
		field = psbt.InTapScriptSig
		if witness, err = t.scriptPathWitness(index); err != nil {
			return err
		}
	}
	if witness == nil {
		return errIncomplete(index)
	}
	if err := t.run(index, scriptSig, witness); err != nil {
		return field.Errorf(index, "%w", err)
	}
	if m.Finalize(witness); scriptSig != nil {
		m.Set(psbt.InFinalScriptSig, nil, scriptSig)
	}
	return nil
}

func (t *transaction) keyHashWitness(index int) wire.TxWitness {
	for _, f := range t.packet.Inputs[index].All(psbt.InPartialSig) {
		if bytes.Equal(address.Hash160(f.Key), t.coins[index].PkScript[2:]) && t.allows(index, hashType(f.Value[len(f.Value)-1])) {
			return wire.TxWitness{f.Value, f.Key}
		}
	}
	return nil
}

func (t *transaction) scriptHashWitness(index int) (scriptSig []byte, witness wire.TxWitness, err error) {
	w, err := t.witnessScript(index)
	switch {
	case err != nil:
		return nil, nil, err
	case w == nil:
		return nil, nil, fmt.Errorf("input %d: only its own wallet can finalise it, since it is not known to be Taproot, wpkh() or wsh()", index)
	case w.conditions == nil:
		return nil, nil, psbt.InWitnessScript.Errorf(index, "only its own wallet can finalise it: %w", w.unreadable)
	}
	if witness = w.satisfy(t.assets(index), t.partialSignatures(index, w)); witness == nil {
		return nil, nil, errIncomplete(index, &w.lockingScript)
	}
	return w.scriptSig, witness, nil
}

// scriptPathWitness returns the smallest that the signatures allow.
func (t *transaction) scriptPathWitness(index int) (best wire.TxWitness, err error) {
	leaves, err := t.leaves(index)
	if err != nil {
		return nil, err
	}
	assets, scripts := t.assets(index), make([]*lockingScript, len(leaves))
	for i := range leaves {
		scripts[i] = &leaves[i].lockingScript
		if witness := scripts[i].satisfy(assets, t.leafSignatures(index, &leaves[i])); witness != nil && (best == nil || witness.SerializeSize() < best.SerializeSize()) {
			best = witness
		}
	}
	if best == nil {
		return nil, errIncomplete(index, scripts...)
	}
	return best, nil
}

// checkFinal runs a native SegWit input that came already final. Older kinds take
// quadratic time, and are left to the network.
func (t *transaction) checkFinal(index int) error {
	m, script := &t.packet.Inputs[index], t.coins[index].PkScript
	runnable := txscript.IsPayToWitnessPubKeyHash(script) || txscript.IsPayToWitnessScriptHash(script) ||
		txscript.IsPayToTaproot(script) && t.firstUnknown < 0
	if !m.IsFinal() || !runnable {
		return nil
	}
	if t.rehashed(index) > maxRehashed {
		return psbt.InFinalScriptWitness.Errorf(index, "it is too long to check, given the size of its annex or of output %d", index)
	}
	if err := t.run(index, m.Value(psbt.InFinalScriptSig), m.FinalWitness()); err != nil {
		return psbt.InFinalScriptWitness.Errorf(index, "%w", err)
	}
	return nil
}

const maxRehashed = 16 << 20

// rehashed bounds the bytes that a final input's signatures hash anew: each covers
// the annex and may cover one output, and BIP-342 allows one for 50 bytes of witness.
func (t *transaction) rehashed(index int) int64 {
	witness, each := t.packet.Inputs[index].FinalWitness(), 0
	if last := len(witness) - 1; last > 0 && bytes.HasPrefix(witness[last], []byte{txscript.TaprootAnnexTag}) {
		each = len(witness[last])
	}
	if index < len(t.tx.TxOut) {
		each += len(t.tx.TxOut[index].PkScript)
	}
	return int64(1+witness.SerializeSize()/50) * int64(each)
}

// run executes one input under the rules by which nodes relay.
func (t *transaction) run(index int, scriptSig []byte, witness wire.TxWitness) error {
	in, tx, spent := *t.tx.TxIn[index], *t.tx, t.coins[index]
	in.SignatureScript, in.Witness = scriptSig, witness
	tx.TxIn = slices.Clone(tx.TxIn)
	tx.TxIn[index] = &in
	engine, err := txscript.NewEngine(spent.PkScript, &tx, index, txscript.StandardVerifyFlags, nil, t.hashes, spent.Value, t.fetcher)
	if err == nil {
		err = engine.Execute()
	}
	if scriptErr, ok := errors.AsType[txscript.Error](err); ok {
		return fmt.Errorf("it does not unlock the coin (%v)", scriptErr.ErrorCode)
	}
	return err
}
