package bitcoin

import (
	"errors"
	"fmt"

	"github.com/btcsuite/btcd/chainhash/v2"
	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

const (
	// Rest as a payment's amount takes all that the others and the fee leave.
	Rest = -1

	maxDraftFeeRate = 100_000_000
	// replaceable enforces the lock time, and lets the fee be raised later.
	replaceable = wire.MaxTxInSequenceNum - 2
)

// A Coin is an unspent output of a wallet.
type Coin struct {
	// TxID is in hex, as nodes and explorers write it. Output counts from 0.
	TxID   string
	Output uint32
	Amount int64
	// Branch and Index select its script in the descriptor.
	Branch int
	Index  uint32
	// Previous is the transaction that made the coin, in binary. A wpkh() or wsh() coin needs it.
	Previous []byte
}

// A Payment sends satoshis, or the [Rest], to an address.
type Payment struct {
	Address string
	Amount  int64
}

// A Draft says what [Create] is to make. All its coins are spent.
type Draft struct {
	Descriptor *descriptor.Descriptor
	Network    descriptor.Network
	Coins      []Coin
	Payments   []Payment
	// FeeRate is in satoshis per 1,000 virtual bytes.
	FeeRate int64
	// ChangeIndex is on the descriptor's branch 1, if it has one. Signers count it as change
	// only below [descriptor.SearchRange]. Change that would be dust joins the fee.
	ChangeIndex uint32
	// LeafNumber counts the tree's leaves from 1, and sets the locks and the fee for that script. 0 is the key path.
	LeafNumber int
	// Way is for a script, of that leaf or of wsh(), that can be satisfied under different locks. It counts
	// them from 1, by their sequence and then their lock time, so one without locks is first. 0 is the first too.
	Way      int
	LockTime uint32
	// Version is the PSBT's: 0 or 2.
	Version uint32
}

// FindCoins returns the outputs of a transaction, given in binary, that pay to the first
// [descriptor.SearchRange] addresses of each of a wallet's branches. It cannot know whether they are spent.
func FindCoins(d *descriptor.Descriptor, network descriptor.Network, transaction []byte) (coins []Coin, err error) {
	tx, err := psbt.ParseTransaction(transaction)
	if err != nil {
		return nil, err
	}
	w, err := newWallet(d, network, new(budget))
	if err != nil {
		return nil, err
	}
	w.scan = w.reach()
	id := tx.TxID()
	for i, out := range tx.TxOut {
		at, err := w.locate(out.PkScript, nil)
		if err != nil {
			return nil, err
		}
		if at != nil {
			coins = append(coins, Coin{id, uint32(i), out.Value, at.branch, at.index, transaction})
		}
	}
	return coins, nil
}

// Create returns a PSBT, in binary, with all that signers need. Change comes last.
func Create(d Draft) ([]byte, error) {
	if len(d.Coins) == 0 || len(d.Payments) == 0 {
		return nil, errors.New("a transaction needs a coin and a payment")
	}
	if err := checkFeeRate(d.FeeRate); err != nil {
		return nil, err
	}
	b := newBuilder(d)
	for _, c := range d.Coins {
		if err := b.addCoin(c); err != nil {
			return nil, err
		}
	}
	for _, step := range []func() error{b.addPayments, b.settle} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return b.packet()
}

func checkFeeRate(rate int64) error {
	if rate <= 0 || rate > maxDraftFeeRate {
		return fmt.Errorf("the fee rate must be above 0, and at most %d sat/vB", maxDraftFeeRate/1000)
	}
	return nil
}

// A builder's Coins are those that it has added so far.
type builder struct {
	Draft
	tx        *wire.MsgTx
	spent     []*descriptor.Output
	witnesses int
	left      int64
	rest      *wire.TxOut
	changes   map[*wire.TxOut]*descriptor.Output
}

func newBuilder(d Draft) builder {
	d.Coins = nil
	return builder{Draft: d, tx: &wire.MsgTx{Version: 2, LockTime: d.LockTime}, changes: map[*wire.TxOut]*descriptor.Output{}}
}

func (b *builder) addCoin(c Coin) error {
	i := len(b.Coins)
	out, err := b.Descriptor.Derive(c.Branch, c.Index)
	if err == nil {
		b.left, err = addAmount(b.left, c.Amount)
	}
	if err != nil {
		return fmt.Errorf("input %d: %w", i, err)
	}
	id, err := chainhash.NewHashFromStr(c.TxID)
	if err != nil || len(c.TxID) != 2*len(id) {
		return fmt.Errorf("input %d: a transaction's id has 64 hex digits", i)
	}
	in := &wire.TxIn{PreviousOutPoint: *wire.NewOutPoint(id, c.Output), Sequence: replaceable}
	if c.Previous == nil && !txscript.IsPayToTaproot(out.Script) {
		return errNoPrevious(i)
	}
	if err := b.plan(in, out); err != nil {
		return err
	}
	b.tx.AddTxIn(in)
	b.Coins, b.spent = append(b.Coins, c), append(b.spent, out)
	return nil
}

func (b *builder) addPayments() error {
	for i, payment := range b.Payments {
		script, err := scriptOf(payment.Address, b.Network)
		out := wire.NewTxOut(payment.Amount, script)
		switch {
		case err != nil:
			return fmt.Errorf("output %d: %w", i, err)
		case payment.Amount == Rest && b.rest != nil:
			return fmt.Errorf("output %d: only one payment can take the rest", i)
		case payment.Amount == Rest:
			b.rest = out
		case payment.Amount < dustLimit(out):
			return fmt.Errorf("output %d: nodes relay no payment below %d sat to such an address", i, dustLimit(out))
		case payment.Amount > b.left:
			return fmt.Errorf("output %d: it pays %s, and the coins have %s left", i, inBTC(payment.Amount), inBTC(b.left))
		default:
			b.left -= payment.Amount
		}
		b.tx.AddTxOut(out)
	}
	return nil
}

func (b *builder) size() int64 { return virtualSize(b.tx.SerializeSize(), b.witnesses) }

func (b *builder) fee() int64 { return (b.size()*b.FeeRate + 999) / 1000 }

// settle pays the fee, and gives what is left to the payment of the rest, or to change.
func (b *builder) settle() error {
	needed := b.fee()
	if b.rest != nil {
		b.rest.Value, needed = b.left-needed, needed+dustLimit(b.rest)
	}
	if b.left < needed {
		return fmt.Errorf("the coins are %d sat short of the payments and the fee", needed-b.left)
	}
	if b.rest != nil {
		return nil
	}
	change, err := b.Descriptor.Derive(changeBranch(b.Descriptor), b.ChangeIndex)
	if err != nil {
		return fmt.Errorf("the change: %w", err)
	}
	out := wire.NewTxOut(0, change.Script)
	b.tx.AddTxOut(out)
	if out.Value = b.left - b.fee(); out.Value < dustLimit(out) {
		b.tx.TxOut = b.tx.TxOut[:len(b.Payments)]
	} else {
		b.changes[out] = change
	}
	return nil
}

func (b *builder) packet() ([]byte, error) {
	p, err := psbt.New(b.tx, b.Version)
	if err != nil {
		return nil, err
	}
	for i, c := range b.Coins {
		m := &p.Inputs[i]
		if c.Previous != nil && !txscript.IsPayToTaproot(b.spent[i].Script) {
			m.Set(psbt.InNonWitnessUTXO, nil, c.Previous)
		}
		m.SetWitnessUTXO(wire.NewTxOut(c.Amount, b.spent[i].Script))
		updateInput(m, b.spent[i])
	}
	for i, out := range b.tx.TxOut {
		if change := b.changes[out]; change != nil {
			updateOutput(&p.Outputs[i], change)
		}
	}
	if p, err = psbt.Parse(p.Bytes()); err != nil {
		return nil, err
	}
	if _, err := open(p); err != nil {
		return nil, err
	}
	return p.Bytes(), nil
}
