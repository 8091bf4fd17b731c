package bitcoin

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/chainhash/v2"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
)

// maxLegacyHashing bounds inputs times size, since each input from before SegWit hashes the whole transaction.
const maxLegacyHashing = 32 << 20

type hashType = txscript.SigHashType

func baseOf(h hashType) hashType { return h &^ txscript.SigHashAnyOneCanPay }

func bindsInputs(h hashType) bool  { return h == baseOf(h) }
func bindsOutputs(h hashType) bool { return baseOf(h) <= txscript.SigHashAll }
func bindsAll(h hashType) bool     { return bindsInputs(h) && bindsOutputs(h) }

func hashTypeName(h hashType) string {
	name := [...]string{"DEFAULT", "ALL", "NONE", "SINGLE"}[baseOf(h)]
	if !bindsInputs(h) {
		name += "|ANYONECANPAY"
	}
	return name
}

// hashType returns the type that an input asks for, if it is a defined one.
func (t *transaction) hashType(index int) (hashType, error) {
	taproot := txscript.IsPayToTaproot(t.coins[index].PkScript)
	stated, ok := t.packet.Inputs[index].Uint32(psbt.InSighashType)
	h := hashType(stated)
	switch {
	case h == txscript.SigHashDefault && taproot:
		return h, nil
	case !ok || h == txscript.SigHashDefault: // Bitcoin Core reads DEFAULT as ALL outside Taproot
		return txscript.SigHashAll, nil
	case baseOf(h) < txscript.SigHashAll || baseOf(h) > txscript.SigHashSingle:
		return 0, psbt.InSighashType.Errorf(index, "0x%02x is no sighash type", stated)
	case baseOf(h) == txscript.SigHashSingle && index >= len(t.tx.TxOut):
		return 0, psbt.InSighashType.Errorf(index, "SINGLE signs output %d, and there is none", index)
	}
	return h, nil
}

// taprootSighash is for the key path if leaf is nil.
func (t *transaction) taprootSighash(index int, h hashType, leaf *leaf) ([]byte, error) {
	if t.firstUnknown >= 0 && bindsInputs(h) {
		return nil, psbt.InWitnessUTXO.Errorf(t.firstUnknown, "it is missing, and a Taproot signature covers the amount and script of every input")
	}
	if err := t.checkSingle(index, h); err != nil {
		return nil, err
	}
	if leaf == nil {
		return txscript.CalcTaprootSignatureHash(t.hashes, h, t.tx, index, t.fetcher)
	}
	return txscript.CalcTapscriptSignaturehash(t.hashes, h, t.tx, index, t.fetcher, txscript.NewBaseTapLeaf(leaf.Script))
}

// checkSingle refuses a long output, which would be hashed again for every script and key.
func (t *transaction) checkSingle(index int, h hashType) error {
	if baseOf(h) == txscript.SigHashSingle && index < len(t.tx.TxOut) && len(t.tx.TxOut[index].PkScript) > txscript.MaxScriptSize {
		return psbt.InSighashType.Errorf(index, "SINGLE signs an output whose script has more than %d bytes", txscript.MaxScriptSize)
	}
	return nil
}

// segWitMessage is what BIP-143 hashes twice, for a wpkh() input if script is nil. txscript
// gives only the digest, and a threshold signer wants to see what it is the hash of.
func (t *transaction) segWitMessage(index int, h hashType, script *witnessScript) []byte {
	var prevouts, sequences, outputs chainhash.Hash
	if bindsInputs(h) {
		prevouts = t.hashes.HashPrevOutsV0
	}
	if bindsAll(h) {
		sequences = t.hashes.HashSequenceV0
	}
	if bindsOutputs(h) {
		outputs = t.hashes.HashOutputsV0
	} else if baseOf(h) == txscript.SigHashSingle {
		var single bytes.Buffer
		_ = wire.WriteTxOut(&single, 0, 0, t.tx.TxOut[index]) // a buffer takes everything
		outputs = chainhash.DoubleHashH(single.Bytes())
	}
	in, spent, le := t.tx.TxIn[index], t.coins[index], binary.LittleEndian
	m := le.AppendUint32(nil, uint32(t.tx.Version))
	m = append(append(m, prevouts[:]...), sequences[:]...)
	m = le.AppendUint32(append(m, in.PreviousOutPoint.Hash[:]...), in.PreviousOutPoint.Index)
	code := slices.Concat([]byte{txscript.OP_DUP, txscript.OP_HASH160}, spent.PkScript[1:], []byte{txscript.OP_EQUALVERIFY, txscript.OP_CHECKSIG})
	if script != nil {
		code = script.code()
	}
	withCode := bytes.NewBuffer(m)
	_ = wire.WriteVarBytes(withCode, 0, code) // a buffer takes everything
	m = withCode.Bytes()
	m = le.AppendUint32(le.AppendUint64(m, uint64(spent.Value)), in.Sequence)
	m = le.AppendUint32(append(m, outputs[:]...), t.tx.LockTime)
	return le.AppendUint32(m, uint32(h))
}

// sighash is what any signer of an input signs, by the key path for Taproot.
func (t *transaction) sighash(index int, h hashType) ([]byte, error) {
	m, spent := &t.packet.Inputs[index], t.coins[index]
	script := spent.PkScript
	if !spent.known {
		return nil, psbt.InWitnessUTXO.Errorf(index, "it is missing")
	}
	if txscript.IsPayToTaproot(script) {
		return t.taprootSighash(index, h, nil)
	}
	if txscript.IsPayToScriptHash(script) {
		if script = m.Value(psbt.InRedeemScript); !bytes.Equal(address.Hash160(script), spent.PkScript[2:22]) {
			return nil, psbt.InRedeemScript.Errorf(index, "it is not the script that is spent")
		}
	}
	switch {
	case txscript.IsPayToWitnessScriptHash(script):
		if sha256.Sum256(m.Value(psbt.InWitnessScript)) != [32]byte(script[2:]) {
			return nil, psbt.InWitnessScript.Errorf(index, "it is not the script that is spent")
		}
		return txscript.CalcWitnessSigHash(m.Value(psbt.InWitnessScript), t.hashes, h, t.tx, index, spent.Value)
	case txscript.IsPayToWitnessPubKeyHash(script):
		return txscript.CalcWitnessSigHash(script, t.hashes, h, t.tx, index, spent.Value)
	case txscript.IsWitnessProgram(script) || !spent.proved || t.size > maxLegacyHashing/len(t.coins):
		return nil, fmt.Errorf("input %d has no sighash that can be computed", index)
	}
	return txscript.CalcSignatureHash(script, h, t.tx, index)
}
