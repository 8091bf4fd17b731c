package bitcoin

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/miniscript"
	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// incrementalFeeRate is what a replacement adds for its own size, in sat/vB. Recent
// releases of Bitcoin Core ask for a tenth of it, and older ones for all of it.
const incrementalFeeRate = 1

const maxWaysTried = 16

// ErrNoChange means that a payment has too little change to pay a higher fee.
var ErrNoChange = errors.New("the payment has too little change for that fee")

// A Bump says how [RaiseFee] is to replace a payment. The fields that a [Draft] also has mean the same.
type Bump struct {
	// PSBT is the payment, signed or not. All its coins must be the descriptor's.
	PSBT       []byte
	Descriptor *descriptor.Descriptor
	Network    descriptor.Network
	FeeRate    int64
	// LeafNumber and Way, where 0, follow from the payment's witness, or from its locks if it has those of a script.
	LeafNumber, Way int
	// Coins are spent too, unless the payment already spends them. BIP-125 wants them confirmed.
	Coins []Coin
	// ChangeIndex is for what those coins leave, if the payment had no change.
	ChangeIndex uint32
	// Payer is the address of a payee who gets less by the rise of the fee. Without it no payee does.
	Payer string
}

// A Replacement is a payment with a higher fee.
type Replacement struct {
	// PSBT is binary and unsigned, in the version of the original.
	PSBT        []byte
	OldFee, Fee int64
	// NewChange means that it has change at [Bump.ChangeIndex].
	NewChange bool
	// Signalled means that the original opted in to replacement, which BIP-125 requires and Bitcoin Core no longer does.
	Signalled bool
}

type bumper struct {
	builder
	old    *transaction
	oldFee int64
	// oldSize is the least that the signed original can measure.
	oldSize      int64
	oldWitnesses int
	// payer is the last output of change, or -1.
	payer int
}

// RaiseFee replaces a payment by one with all its coins and payees, and a fee that meets BIP-125's
// rules 3 and 4 at a higher rate. The rise comes out of the change, which keeps its address.
// It cannot know what else a node would evict, such as a payment that spends that change.
func RaiseFee(b Bump) (r Replacement, err error) {
	if err := checkFeeRate(b.FeeRate); err != nil {
		return r, err
	}
	p, err := psbt.Parse(b.PSBT)
	if err != nil {
		return r, err
	}
	u := bumper{payer: -1, builder: newBuilder(Draft{
		Descriptor: b.Descriptor, Network: b.Network, FeeRate: b.FeeRate, ChangeIndex: b.ChangeIndex, LeafNumber: b.LeafNumber, Way: b.Way, Version: p.Version(),
	})}
	if u.old, err = open(p); err != nil {
		return r, err
	}
	if err := u.copyOriginal(); err != nil {
		return r, err
	}
	if err := u.addFurther(b.Coins); err != nil {
		return r, err
	}
	if b.Payer != "" {
		err = u.chargePayee(b.Payer)
	} else {
		r.NewChange, err = u.chargeChange()
	}
	if err != nil {
		return r, err
	}
	r.OldFee, r.Fee = u.oldFee, u.unspent()
	r.Signalled = slices.ContainsFunc(u.old.tx.TxIn, func(in *wire.TxIn) bool { return in.Sequence <= replaceable })
	if least := u.leastFee(); r.Fee < least {
		rate := payload.Decimal(big.NewInt((10*least+u.size()-1)/u.size()), 1)
		return r, fmt.Errorf("nodes replace a payment with a fee of %d sat only for %d sat or more, which takes a fee rate of %s sat/vB", u.oldFee, least, rate)
	}
	r.PSBT, err = u.packet()
	return r, err
}

func (u *bumper) copyOriginal() error {
	old := u.old.tx
	switch u.oldFee = u.old.totalIn - u.old.totalOut; {
	case len(old.TxIn) == 0 || len(old.TxOut) == 0:
		return errors.New("the payment has no inputs, or no outputs")
	case u.old.firstUnknown >= 0:
		return fmt.Errorf("the PSBT lacks the amount of input %d, so its fee is unknown", u.old.firstUnknown)
	case u.oldFee < 0:
		return errors.New("the payment's outputs pay more than its inputs hold")
	}
	w, err := newWallet(u.Descriptor, u.Network, new(budget))
	if err != nil {
		return err
	}
	w.scan = w.reach()
	if err := u.copyInputs(w); err != nil {
		return err
	}
	for _, out := range old.TxOut {
		u.tx.AddTxOut(wire.NewTxOut(out.Value, out.PkScript))
	}
	u.oldSize = virtualSize(u.tx.SerializeSize(), u.oldWitnesses)
	return u.findChange(w)
}

// findChange searches the whole wallet only if the PSBT names no change, as a finalised one may not.
func (u *bumper) findChange(w *wallet) error {
	for _, w.scan = range []uint32{1, w.reach()} {
		for i, out := range u.tx.TxOut {
			at, err := w.locate(out.PkScript, outputSide.hints(&u.old.packet.Outputs[i]))
			if err != nil {
				return err
			}
			if at != nil && at.branch == changeBranch(u.Descriptor) {
				u.changes[out], u.payer = at.Output, i
			}
		}
		if u.payer >= 0 {
			break
		}
	}
	return nil
}

func (u *bumper) copyInputs(w *wallet) error {
	old := u.old.tx
	u.tx.Version = old.Version
	for i, in := range old.TxIn {
		m, spent := &u.old.packet.Inputs[i], u.old.coins[i]
		at, err := w.locate(spent.PkScript, inputSide.hints(m))
		switch {
		case err != nil:
			return err
		case at == nil:
			return fmt.Errorf("input %d is no coin of this wallet: name the descriptor that has all the payment's coins", i)
		case i == 0 && u.Way == 0:
			u.followWitness(m, at.Output)
			u.followLocks(in, at.Output)
		}
		from, before := in.PreviousOutPoint, u.witnesses
		if err := u.addCoin(Coin{from.Hash.String(), from.Index, spent.Value, at.branch, at.index, m.Value(psbt.InNonWitnessUTXO)}); err != nil {
			return err
		}
		// Without a delay the planned sequence is a disabled lock, which the check passes.
		if err := u.old.lockCheck(i)(miniscript.Locks{Older: u.tx.TxIn[i].Sequence, After: u.tx.LockTime}); err != nil {
			return fmt.Errorf("a bump keeps the payment's locks, so choose another leaf or way, or create a payment from the same coins: %w", err)
		}
		u.tx.TxIn[i].Sequence = min(in.Sequence, replaceable)
		u.oldWitnesses += leastWitness(m, u.witnesses-before)
	}
	if slices.ContainsFunc(old.TxIn, func(in *wire.TxIn) bool { return in.Sequence != wire.MaxTxInSequenceNum }) {
		u.tx.LockTime = old.LockTime // only then was it in force
	}
	return nil
}

// leastWitness is the weight that unlocks an input of the original, which may have gone another way than the planned one.
func leastWitness(m *psbt.Map, planned int) int {
	if m.IsFinal() {
		return 4*len(m.Value(psbt.InFinalScriptSig)) + len(m.Value(psbt.InFinalScriptWitness))
	}
	return planned - planned/32 // an ECDSA signature can be two bytes shorter than planned
}

// followWitness chooses the leaf that a finalised original was signed by.
func (u *bumper) followWitness(m *psbt.Map, out *descriptor.Output) {
	if u.LeafNumber == 0 {
		witness := m.Value(psbt.InFinalScriptWitness)
		u.LeafNumber = 1 + slices.IndexFunc(out.Leaves, func(l descriptor.Leaf) bool { return bytes.HasSuffix(witness, l.ControlBlock) })
	}
}

// followLocks chooses the longest way to spend that has the original's locks, so that the fee is enough for any of them.
func (u *bumper) followLocks(in *wire.TxIn, out *descriptor.Output) {
	given, longest := u.LeafNumber, 0
	for leaf := range len(out.Leaves) + 1 {
		for way := 1; way <= maxWaysTried && (given == 0 || given == leaf); way++ {
			trial, planned := newBuilder(Draft{LeafNumber: leaf, Way: way}), wire.TxIn{Sequence: replaceable}
			if trial.plan(&planned, out) != nil {
				break
			}
			older, after := planned.Sequence != replaceable, trial.tx.LockTime != 0
			fits := (!older || planned.Sequence == in.Sequence) && (!after || trial.tx.LockTime == u.old.tx.LockTime)
			if (older || after) && fits && trial.witnesses > longest {
				u.LeafNumber, u.Way, longest = leaf, way, trial.witnesses
			}
		}
	}
}

func (u *bumper) addFurther(coins []Coin) error {
	replaced, spent := u.old.tx.TxID(), map[string]bool{}
	for _, in := range u.old.tx.TxIn {
		spent[in.PreviousOutPoint.String()] = true
	}
	for _, c := range coins {
		if spent[fmt.Sprintf("%s:%d", c.TxID, c.Output)] {
			continue
		}
		if err := u.addCoin(c); err != nil {
			return err
		}
		if u.tx.TxIn[len(u.tx.TxIn)-1].PreviousOutPoint.Hash.String() == replaced {
			return errors.New("a replacement cannot spend an output of the payment that it replaces")
		}
	}
	return nil
}

// unspent is the fee as the outputs now stand.
func (u *bumper) unspent() int64 {
	left := u.left
	for _, out := range u.tx.TxOut {
		left -= out.Value
	}
	return left
}

// leastFee pays for the original and for the replacement's own size, at a rate above the original's.
func (u *bumper) leastFee() int64 {
	sameRate := new(big.Int).Mul(big.NewInt(u.oldFee), big.NewInt(u.size()))
	return max(u.oldFee+incrementalFeeRate*u.size(), sameRate.Div(sameRate, big.NewInt(u.oldSize)).Int64()+1)
}

func (u *bumper) chargePayee(address string) error {
	script, err := scriptOf(address, u.Network)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(u.tx.TxOut, func(out *wire.TxOut) bool { return bytes.Equal(out.PkScript, script) })
	switch {
	case i < 0:
		return fmt.Errorf("the payment has no output to %s", address)
	case len(u.Coins) > len(u.old.coins):
		return errors.New("the fee comes either from a payee or from further coins, and not from both")
	}
	out := u.tx.TxOut[i]
	if out.Value -= u.fee() - u.oldFee; out.Value < dustLimit(out) {
		return fmt.Errorf("that fee would leave %s less than the %d sat that nodes relay", address, dustLimit(out))
	}
	return nil
}

// chargeChange lets change that would be dust join the fee.
func (u *bumper) chargeChange() (isNew bool, err error) {
	if isNew = u.payer < 0; isNew {
		change, err := u.Descriptor.Derive(changeBranch(u.Descriptor), u.ChangeIndex)
		if err != nil {
			return false, fmt.Errorf("the change: %w", err)
		}
		u.payer = len(u.tx.TxOut)
		u.tx.AddTxOut(wire.NewTxOut(0, change.Script))
		u.changes[u.tx.TxOut[u.payer]] = change
	}
	out := u.tx.TxOut[u.payer]
	if out.Value += u.unspent() - u.fee(); out.Value >= dustLimit(out) {
		return isNew, nil
	}
	if len(u.tx.TxOut) == 1 {
		return false, fmt.Errorf("%w: it is %d sat short", ErrNoChange, dustLimit(out)-out.Value)
	}
	u.tx.TxOut = slices.Delete(u.tx.TxOut, u.payer, u.payer+1)
	if short := max(u.fee(), u.leastFee()) - u.unspent(); short > 0 {
		return false, fmt.Errorf("%w: it is %d sat short", ErrNoChange, short)
	}
	return false, nil
}
