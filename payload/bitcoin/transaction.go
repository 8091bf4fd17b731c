package bitcoin

import (
	"fmt"

	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/psbt"
)

const (
	satoshisPerCoin = 100_000_000
	maxMoney        = 21_000_000 * satoshisPerCoin
	// maxLeaves bounds the scripts of all inputs together, since each takes a point multiplication to check.
	maxLeaves = 16384
	// maxScriptLength bounds their opcodes and pushes, each of which takes memory to understand.
	maxScriptLength = 1 << 20
)

// A coin is the output that an input spends. It is zero if the PSBT does not say.
type coin struct {
	wire.TxOut
	known bool
	// proved means that it was read from a transaction with the right id.
	proved bool
}

// A transaction is a PSBT with what all its signatures have in common.
type transaction struct {
	packet *psbt.Packet
	tx     *wire.MsgTx
	coins  []coin
	// firstUnknown is the first input whose coin is not known, or -1.
	firstUnknown      int
	totalIn, totalOut int64
	// size is that of tx, in bytes.
	size    int
	fetcher txscript.PrevOutputFetcher
	hashes  *txscript.TxSigHashes
}

func open(packet *psbt.Packet) (*transaction, error) {
	tx, err := packet.Unsigned()
	if err != nil {
		return nil, err
	}
	t := &transaction{packet: packet, tx: tx, coins: make([]coin, len(tx.TxIn)), firstUnknown: -1, size: tx.SerializeSize()}
	spent := make(map[wire.OutPoint]*wire.TxOut, len(tx.TxIn))
	leaves, length := 0, 0
	for i, in := range tx.TxIn {
		if leaves += len(packet.Inputs[i].Leaves()); leaves > maxLeaves {
			return nil, psbt.InTapLeafScript.Errorf(i, "a PSBT may have at most %d in all", maxLeaves)
		}
		if length += scriptLength(&packet.Inputs[i]); length > maxScriptLength {
			return nil, fmt.Errorf("input %d: the scripts of a PSBT may have at most %d opcodes in all", i, maxScriptLength)
		}
		if spent[in.PreviousOutPoint] != nil {
			return nil, fmt.Errorf("input %d spends %v a second time", i, in.PreviousOutPoint)
		}
		if err := t.readCoin(i); err != nil {
			return nil, err
		}
		spent[in.PreviousOutPoint] = &t.coins[i].TxOut
	}
	for i, out := range tx.TxOut {
		if t.totalOut, err = addAmount(t.totalOut, out.Value); err != nil {
			return nil, fmt.Errorf("output %d: %w", i, err)
		}
	}
	t.fetcher = txscript.NewMultiPrevOutFetcher(spent)
	t.hashes = txscript.NewTxSigHashes(tx, t.fetcher)
	return t, nil
}

func (t *transaction) readCoin(index int) error {
	outpoint := t.tx.TxIn[index].PreviousOutPoint
	if outpoint == (wire.OutPoint{Index: wire.MaxPrevOutIndex}) {
		return fmt.Errorf("input %d is that of a coinbase, and spends nothing", index)
	}
	out, proved, err := t.packet.Spent(index, outpoint)
	if err != nil {
		return err
	}
	if out == nil {
		if t.firstUnknown < 0 {
			t.firstUnknown = index
		}
		return nil
	}
	if t.totalIn, err = addAmount(t.totalIn, out.Value); err != nil {
		field := psbt.InWitnessUTXO
		if proved {
			field = psbt.InNonWitnessUTXO
		}
		return field.Errorf(index, "%w", err)
	}
	t.coins[index] = coin{*out, true, proved}
	return nil
}

func addAmount(total, amount int64) (int64, error) {
	if amount < 0 || amount > maxMoney-total {
		return 0, fmt.Errorf("its amount of %d satoshis is negative, or makes more than 21 million BTC", amount)
	}
	return total + amount, nil
}
