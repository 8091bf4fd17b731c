package bitcoin

import (
	"fmt"
	"strings"

	"github.com/btcsuite/btcd/wire/v2"

	"github.com/tutti/tutti/internal/btc/miniscript"
	"github.com/tutti/tutti/payload/bitcoin/descriptor"
)

// plan gives an input the locks of the draft's way to spend, and counts its longest witness.
func (b *builder) plan(in *wire.TxIn, out *descriptor.Output) error {
	switch {
	case b.LeafNumber != 0 && out.WitnessScript != nil:
		return fmt.Errorf("there is no leaf %d, since wsh() has one script; choose among its ways instead", b.LeafNumber)
	case b.LeafNumber < 0 || b.LeafNumber > len(out.Leaves):
		return fmt.Errorf("there is no leaf %d, since the descriptor has %d", b.LeafNumber, len(out.Leaves))
	case b.LeafNumber > 0:
		chosen := out.Leaves[b.LeafNumber-1]
		return b.planScript(in, readScript(miniscript.Tapscript, chosen.Script, chosen.ControlBlock))
	case out.WitnessScript != nil:
		if out.RedeemScript != nil {
			b.witnesses += 4 * nestedScriptSigSize // it has no discount
		}
		return b.planScript(in, readScript(miniscript.WSH, out.WitnessScript))
	case b.Way < 0 || b.Way > 1:
		return fmt.Errorf("there is no way %d, since a key alone has one; choose a leaf too", b.Way)
	case out.Type == descriptor.WPKH:
		b.witnesses += keyHashWitnessSize
	default:
		b.witnesses += keyPathWitnessSize
	}
	return nil
}

func (b *builder) planScript(in *wire.TxIn, script lockingScript) error {
	if script.conditions == nil {
		return script.unreadable
	}
	ways, err := script.conditions.Ways()
	if err != nil {
		return err
	}
	if b.Way < 0 || max(b.Way, 1) > len(ways) {
		return fmt.Errorf("there is no way %d; in this script, %s", b.Way, listWays(ways))
	}
	way := ways[max(b.Way, 1)-1]
	if way.After != 0 && b.LockTime != 0 && !inSameUnit(b.LockTime, way.After) {
		return fmt.Errorf("the script waits for %s, so the lock time cannot be %s: one is a height and the other a time", moment(way.After), moment(b.LockTime))
	}
	if way.Older != 0 {
		in.Sequence = way.Older
	}
	b.tx.LockTime = max(b.tx.LockTime, way.After)
	b.witnesses += script.complete(way.Witness).SerializeSize()
	return nil
}

func listWays(ways []miniscript.Way) string {
	texts := make([]string, len(ways))
	for i, way := range ways {
		var locks []string
		if way.Older != 0 {
			locks = append(locks, "has a delay of "+delay(way.Older))
		}
		if way.After != 0 {
			locks = append(locks, "waits for "+moment(way.After))
		}
		if locks == nil {
			locks = []string{"has no lock"}
		}
		texts[i] = fmt.Sprintf("way %d %s", i+1, strings.Join(locks, " and "))
	}
	return strings.Join(texts, ", ")
}
