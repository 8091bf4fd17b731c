package bitcoin

import (
	"github.com/tutti/tutti/internal/btc"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// Footprint is what a home's history keeps of the transaction.
func (s *spend) Footprint() btc.Footprint {
	f := btc.Footprint{ID: s.tx.TxHash(), Fee: -1}
	if s.fee.known {
		f.Fee = s.fee.amount
	}
	// Under ANYONECANPAY the others' coins can be swapped, so sharing one of those rules nothing out.
	bound := s.allSignings(bindsInputs) && s.allJoint(bindsInputs)
	f.Loose = !bound
	for i, in := range s.tx.TxIn {
		if bound || s.inputs[i].isSigned() {
			f.Coins = append(f.Coins, btc.Outpoint(in.PreviousOutPoint.Hash, in.PreviousOutPoint.Index))
		}
	}
	for i, out := range s.tx.TxOut {
		f.Outputs = append(f.Outputs, btc.Output{Script: out.PkScript, Amount: out.Value, Change: s.outputs[i].change})
	}
	return f
}

// Uses lists the transaction's addresses in a wallet. It tries only the indices that
// the PSBT names or that decoding has found, and derives each again.
func (s *spend) Uses(d *descriptor.Descriptor) (uses []btc.Use) {
	w, err := newWallet(d, descriptor.Regtest, new(budget)) // which takes every key
	if err != nil {
		return nil
	}
	if d.Ranged() {
		w.scan = 0
	}
	note := func(script []byte, hints []psbt.Derivation, spent bool) {
		if s.wallet != nil && s.wallet.byScript[string(script)] != nil {
			hints = append(hints, psbt.Derivation{Path: []uint32{s.wallet.byScript[string(script)].index}})
		}
		if at, _ := w.locate(script, hints); at != nil { // past the budget, the rest go unnoticed
			uses = append(uses, btc.Use{Branch: at.branch, Index: at.index, Spent: spent})
		}
	}
	for i, in := range s.inputs {
		hints := inputSide.hints(&s.packet.Inputs[i])
		for _, signing := range in.signings {
			hints = append(hints, psbt.Derivation{Path: signing.Path})
		}
		note(s.coins[i].PkScript, hints, true)
	}
	for i, out := range s.outputs {
		note(s.tx.TxOut[i].PkScript, append(outputSide.hints(&s.packet.Outputs[i]), psbt.Derivation{Path: out.path}), false)
	}
	return uses
}

// Searched returns how many addresses of each branch [FindCoins] searches, and signers take for change.
func Searched(d *descriptor.Descriptor) (uint32, error) {
	w, err := newWallet(d, descriptor.Regtest, new(budget))
	if err != nil {
		return 0, err
	}
	return w.reach(), nil
}

// changeBranch is 1, unless the wallet has only one branch.
func changeBranch(d *descriptor.Descriptor) int { return min(1, d.Branches()-1) }
