package bitcoin

import (
	"fmt"

	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/miniscript"
)

// lockCheck applies BIP-65 and BIP-112, so that nobody signs for a script in vain.
func (t *transaction) lockCheck(index int) miniscript.LockCheck {
	tx, sequence := t.tx, t.tx.TxIn[index].Sequence
	return func(least miniscript.Locks) error {
		if older := least.Older; older != 0 && older&wire.SequenceLockTimeDisabled == 0 &&
			(!hasRelativeLock(tx, index) || (sequence^older)&wire.SequenceLockTimeIsSeconds != 0 ||
				sequence&wire.SequenceLockTimeMask < older&wire.SequenceLockTimeMask) {
			return fmt.Errorf("the script has a delay of %s, so the transaction needs version 2 and the input the sequence %d", delay(older), older)
		}
		if after := least.After; after != 0 && (sequence == wire.MaxTxInSequenceNum || tx.LockTime < after || !inSameUnit(tx.LockTime, after)) {
			return fmt.Errorf("the script waits for %s, so the transaction needs the lock time %d and the input a sequence that is not final", moment(after), after)
		}
		return nil
	}
}

// inSameUnit reports whether two lock times are both heights, or both times.
func inSameUnit(a, b uint32) bool {
	return (a < txscript.LockTimeThreshold) == (b < txscript.LockTimeThreshold)
}

func hasRelativeLock(tx *wire.MsgTx, index int) bool {
	return uint32(tx.Version) >= 2 && tx.TxIn[index].Sequence&wire.SequenceLockTimeDisabled == 0
}
