package bitcoin

import (
	"fmt"
	"math"
	"slices"

	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
)

// A fee is absurd above maxFee or maxFeeRate, or above both smallFee and a tenth of what the key spends.
const (
	maxFee     = satoshisPerCoin / 10
	maxFeeRate = 1000 // satoshis per virtual byte
	smallFee   = 10_000
)

// The sizes of witnesses with one signature, and the longest such for ECDSA.
const (
	keyPathWitnessSize = 1 + 1 + 64
	keyHashWitnessSize = 1 + 1 + 72 + 1 + 33
)

type fee struct {
	amount int64
	// known means that the PSBT states every amount, and proved that a lie about one would gain nothing.
	known, proved bool
	vsize         int64
}

func (s *spend) readFee() error {
	f := fee{amount: s.totalIn - s.totalOut, known: s.firstUnknown < 0}
	if f.known && f.amount < 0 {
		if len(s.signings) > 0 && s.allSignings(bindsInputs) {
			return fmt.Errorf("the outputs pay %s, which is more than the %s of the inputs", inBTC(s.totalOut), inBTC(s.totalIn))
		}
		f.known = false
	}
	// A Taproot signature is void unless the amounts of all inputs are as stated.
	f.proved = f.known && (!slices.ContainsFunc(s.coins, func(c coin) bool { return !c.proved }) ||
		len(s.signings) > 0 && s.owner.isTaproot() && s.allSignings(bindsInputs))
	size, witnesses := s.size, 0
	for i := range s.inputs {
		scriptSig, witness := s.unlockingSize(i)
		size, witnesses = size+scriptSig, witnesses+witness
	}
	f.vsize = virtualSize(size, witnesses)
	s.fee = f
	return nil
}

// unlockingSize guesses low, so that the rate is not understated.
func (s *spend) unlockingSize(index int) (scriptSig, witness int) {
	m, script, signings := &s.packet.Inputs[index], s.coins[index].PkScript, s.inputs[index].signings
	switch {
	case m.IsFinal():
		return len(m.Value(psbt.InFinalScriptSig)), max(1, len(m.Value(psbt.InFinalScriptWitness)))
	case len(signings) > 0 && signings[0].leaf != nil:
		witness = math.MaxInt
		for i, signing := range signings {
			if i == 0 || signing.leaf != signings[i-1].leaf {
				witness = min(witness, signing.leaf.witnessSize(s.lockCheck(index)))
			}
		}
		return 0, witness
	case txscript.IsPayToTaproot(script):
		return 0, keyPathWitnessSize
	case len(signings) > 0 && signings[0].script != nil:
		return len(signings[0].script.scriptSig), signings[0].script.witnessSize(s.lockCheck(index))
	}
	if w, _ := s.witnessScript(index); w != nil { // without its script, an input is like any other
		if witness = w.witnessSize(s.lockCheck(index)); witness > 0 {
			return len(w.scriptSig), witness
		}
	}
	return 0, keyHashWitnessSize
}

func virtualSize(size, witnesses int) int64 {
	const scale, markerAndFlag = 4, 2
	return int64(scale*size+markerAndFlag+witnesses+scale-1) / scale
}

// absurdity says what is wrong with the fee, or nothing.
func (s *spend) absurdity() string {
	spent, signs := s.totalIn, s.signsAny()
	for i, in := range s.inputs {
		if signs && !in.isSigned() {
			spent -= s.coins[i].Value
		}
	}
	switch f := s.fee; {
	case !f.known:
	case f.amount > maxFee:
		return "more than " + inBTC(maxFee)
	case f.amount > maxFeeRate*f.vsize:
		return fmt.Sprintf("more than %d sat/vB", maxFeeRate)
	case f.amount > smallFee && f.amount > spent/10:
		return "more than a tenth of the " + inBTC(spent) + " that is spent"
	}
	return ""
}

// dustLimit is the least that nodes relay by default: 3 sat/vB for making and spending the output.
func dustLimit(out *wire.TxOut) int64 {
	spending := 148
	if txscript.IsWitnessProgram(out.PkScript) {
		spending = 67
	}
	return 3 * int64(out.SerializeSize()+spending)
}
