package bitcoin

import (
	"bytes"
	"crypto/sha256"

	"github.com/btcsuite/btcd/address/v2"
	"github.com/btcsuite/btcd/txscript/v2"

	"github.com/tutti/tutti/internal/btc/miniscript"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/signature/ecdsa"
)

// nestedScriptSigSize is that of pushing the witness program of sh(wsh()).
const nestedScriptSigSize = 1 + 2 + sha256.Size

// A witnessScript is proved to be that of a wsh() or sh(wsh()) input.
type witnessScript struct {
	lockingScript
	// scriptSig is empty unless it is nested.
	scriptSig []byte
}

func (w *witnessScript) code() []byte { return w.tail[0] }

// witnessScript returns nil, and no error, for a coin of another kind.
func (t *transaction) witnessScript(index int) (*witnessScript, error) {
	m, program, w := &t.packet.Inputs[index], t.coins[index].PkScript, new(witnessScript)
	if txscript.IsPayToScriptHash(program) {
		redeem := m.Value(psbt.InRedeemScript)
		if !bytes.Equal(address.Hash160(redeem), program[2:22]) {
			return nil, errOtherScript(m, psbt.InRedeemScript, index)
		}
		program, w.scriptSig = redeem, append([]byte{byte(len(redeem))}, redeem...)
	}
	if !txscript.IsPayToWitnessScriptHash(program) {
		return nil, nil
	}
	if sha256.Sum256(m.Value(psbt.InWitnessScript)) != [32]byte(program[2:]) {
		return nil, errOtherScript(m, psbt.InWitnessScript, index)
	}
	w.lockingScript = readScript(miniscript.WSH, m.Value(psbt.InWitnessScript))
	return w, nil
}

func errOtherScript(m *psbt.Map, field psbt.Type, index int) error {
	if !m.Has(field) {
		return field.Errorf(index, "it is missing, and the coin has only the hash of its script")
	}
	return field.Errorf(index, "it is not the script that is spent")
}

// scriptHashSignings signs with each child that can help to spend under the transaction's locks.
func (s *spend) scriptHashSignings(index int, children []child, claimed bool) (signings []signing, err error) {
	w, err := s.witnessScript(index)
	if w == nil {
		if claimed {
			return nil, err
		}
		return nil, nil
	}
	candidates := newCandidates(children, miniscript.WSH)
	if w.conditions == nil {
		if candidates.anyIn(w.code()) {
			return nil, psbt.InWitnessScript.Errorf(index, "%w", w.errUnreadable())
		}
		return nil, nil
	}
	signers, obstacle := w.signers(candidates, s.lockCheck(index))
	if len(signers) == 0 && obstacle != nil {
		return nil, psbt.InWitnessScript.Errorf(index, "%w", obstacle)
	}
	if h, err := s.hashType(index); err == nil && len(signers) > 0 {
		if err := s.checkSingle(index, h); err != nil {
			return nil, err
		}
	}
	// Each signature's message has the whole script.
	if err := s.owner.work.spend(len(signers) * (len(w.code()) >> 8)); err != nil {
		return nil, psbt.InWitnessScript.Errorf(index, "%w", err)
	}
	for _, c := range signers {
		signings = append(signings, signing{Job: payload.Job{Path: c.path, Hash: ecdsa.DoubleSHA256}, Key: c.key, script: w})
	}
	return signings, nil
}
