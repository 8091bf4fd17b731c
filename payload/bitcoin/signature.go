package bitcoin

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/btcsuite/btcd/btcec/v2"
	btcecdsa "github.com/btcsuite/btcd/btcec/v2/ecdsa"
	"github.com/btcsuite/btcd/btcec/v2/schnorr"
	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/signature/ecdsa"
)

func (t *transaction) addSignature(signing signing, signature []byte) error {
	if len(signature) != schnorr.SignatureSize {
		return fmt.Errorf("a signature has %d bytes, not %d", schnorr.SignatureSize, len(signature))
	}
	m := &t.packet.Inputs[signing.Input]
	var suffix []byte
	if signing.HashType != txscript.SigHashDefault {
		suffix = []byte{byte(signing.HashType)}
	}
	t.packet.NoteSignature(signing.HashType)
	switch {
	case signing.Taproot:
		m.Set(psbt.InTapKeySig, nil, slices.Concat(signature, suffix))
	case signing.leaf == nil:
		m.Set(psbt.InPartialSig, signing.Key, slices.Concat(ecdsa.Signature(signature).DER(), suffix))
		// As in a leaf, no script may be run yet.
		if signing.script != nil && t.partialSignatures(signing.Input, signing.script)(signing.Key) == nil {
			return errors.New("the signature for its script is not valid")
		}
	default:
		m.Set(psbt.InTapScriptSig, slices.Concat(signing.Key[1:], signing.LeafHash), slices.Concat(signature, suffix))
		// The leaf may still lack others' signatures, and then no script is run.
		if t.leafSignatures(signing.Input, signing.leaf)(signing.Key[1:]) == nil {
			return errors.New("the signature for its script path is not valid")
		}
	}
	return nil
}

func schnorrHashType(signature []byte) hashType {
	if len(signature) == schnorr.SignatureSize {
		return txscript.SigHashDefault
	}
	return hashType(signature[schnorr.SignatureSize])
}

// allows reports whether a signature has the type that its input asks for, if it asks for one.
func (t *transaction) allows(index int, h hashType) bool {
	wanted, err := t.hashType(index)
	return !t.packet.Inputs[index].Has(psbt.InSighashType) || err == nil && h == wanted
}

// sighashes computes each type's once, since each covers the whole script. One that cannot be computed is nil.
func sighashes(compute func(hashType) ([]byte, error)) func(hashType) []byte {
	known := map[hashType][]byte{}
	return func(h hashType) []byte {
		if _, done := known[h]; !done {
			known[h], _ = compute(h)
		}
		return known[h]
	}
}

// leafSignatures finds a key's signature for a leaf, if the PSBT has a valid one.
func (t *transaction) leafSignatures(index int, l *leaf) func(xOnly []byte) []byte {
	sighash := sighashes(func(h hashType) ([]byte, error) { return t.taprootSighash(index, h, l) })
	return func(xOnly []byte) []byte {
		signature, ok := t.packet.Inputs[index].Get(psbt.InTapScriptSig, slices.Concat(xOnly, l.hash[:]))
		if !ok {
			return nil
		}
		h := schnorrHashType(signature)
		if !t.allows(index, h) || h == txscript.SigHashDefault && len(signature) > schnorr.SignatureSize {
			return nil
		}
		key, keyErr := schnorr.ParsePubKey(xOnly)
		parsed, signatureErr := schnorr.ParseSignature(signature[:schnorr.SignatureSize])
		if errors.Join(keyErr, signatureErr) != nil || sighash(h) == nil || !parsed.Verify(sighash(h), key) {
			return nil
		}
		return signature
	}
}

// partialSignatures finds a key's signature for a wsh() input, if the PSBT has one that nodes relay.
func (t *transaction) partialSignatures(index int, w *witnessScript) func(key []byte) []byte {
	sighash := sighashes(func(h hashType) ([]byte, error) {
		if baseOf(h) < txscript.SigHashAll || baseOf(h) > txscript.SigHashSingle {
			return nil, errors.New("it is no sighash type")
		}
		if err := t.checkSingle(index, h); err != nil {
			return nil, err
		}
		return txscript.CalcWitnessSigHash(w.code(), t.hashes, h, t.tx, index, t.coins[index].Value)
	})
	return func(key []byte) []byte {
		signature, ok := t.packet.Inputs[index].Get(psbt.InPartialSig, key)
		if !ok {
			return nil
		}
		der, h := signature[:len(signature)-1], hashType(signature[len(signature)-1])
		point, keyErr := btcec.ParsePubKey(key)
		parsed, signatureErr := btcecdsa.ParseDERSignature(der)
		// Writing it again lowers S.
		if errors.Join(keyErr, signatureErr) != nil || !bytes.Equal(parsed.Serialize(), der) ||
			!t.allows(index, h) || sighash(h) == nil || !parsed.Verify(sighash(h), point) {
			return nil
		}
		return signature
	}
}
