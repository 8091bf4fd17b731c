package miniscript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/btcsuite/btcd/txscript/v2"
)

const (
	maxWSHSize, maxWSHItems = 3600, 100
	// maxTapscriptSize is Bitcoin Core's: it leaves room for any witness in a standard transaction.
	maxTapscriptSize = 329_482
)

func checkSize(size int, c Context) error {
	if most := [...]int{WSH: maxWSHSize, Tapscript: maxTapscriptSize}[c]; size > most {
		return fmt.Errorf("the script has %d bytes, and nodes relay at most %d", size, most)
	}
	return nil
}

// checkSanity makes sure that each way which the script seems to have can be taken.
func (s *Script) checkSanity() error {
	script := s.Encode(slices.Repeat([][]byte{make([]byte, s.context.keySize())}, len(s.keys)))
	items, _ := solve(itemCount, s.root)
	operations, stack := s.operations(script), items.most+s.root.growth()
	switch {
	case !items.possible:
		return errors.New("the script can never be satisfied, so nobody could spend by it")
	case s.root.locks&mixed != 0:
		return errors.New("the script has a way that needs a lock in blocks and one of the same kind in seconds, and no transaction meets both")
	case s.context == WSH && operations > txscript.MaxOpsPerScript:
		return fmt.Errorf("the script may take %d operations, and the network allows %d", operations, txscript.MaxOpsPerScript)
	case s.context == WSH && items.most > maxWSHItems:
		return fmt.Errorf("the script may need a witness of %d items, and nodes relay at most %d", items.most, maxWSHItems)
	case stack > txscript.MaxStackSize:
		return fmt.Errorf("the script may need a stack of %d items, and the network allows %d", stack, txscript.MaxStackSize)
	}
	return checkSize(len(script), s.context)
}

// MayRepeatKeys reports whether all the keys are in one multisig. In any other
// script, a signature for one place of a key could be moved to another.
func (s *Script) MayRepeatKeys() bool {
	return s.root.count(func(n *node) bool { return n.keyCount() > 0 }) == 1
}

// operations counts every opcode that is no push, and the keys of each CHECKMULTISIG that may run.
func (s *Script) operations(script []byte) int {
	keys, _ := solve(multisigKeys, s.root)
	for tokens := txscript.MakeScriptTokenizer(0, script); tokens.Next(); {
		if tokens.Opcode() > txscript.OP_16 {
			keys.most++
		}
	}
	return keys.most
}

// growth bounds how far the stack rises above the witness. It ignores what earlier
// parts have consumed, so it can be a little more than any run takes.
func (n *node) growth() int {
	most, held := 1, 0
	switch n.fragment {
	case multi:
		return n.keyCount() + 2
	case pkH, sha256Of, hash256Of, ripemd160Of, hash160Of:
		return 2
	case andB, orB, thresh:
		held = 1
	default:
	}
	for i, sub := range n.subs {
		most = max(most, sub.growth()+min(i, held))
	}
	// A first argument that takes nothing leaves its result above the witness, where IFDUP or a threshold joins it.
	if n.fragment == orD || n.fragment == thresh {
		most = max(most, 2)
	}
	return most
}

type bound struct {
	possible bool
	most     int
}

// A counter is a solver for the most of something that any witness has.
type counter struct {
	perItem int
	ofBasic func(n *node) int
}

var (
	itemCount = counter{1, func(n *node) int {
		switch n.fragment {
		case older, after:
			return 0
		case pkH:
			return 2
		case multi:
			return int(n.number) + 1
		default:
			return max(1, n.keyCount())
		}
	}}
	multisigKeys = counter{0, func(n *node) int {
		if n.fragment == multi {
			return n.keyCount()
		}
		return 0
	}}
)

func (c counter) Basic(n *node) (sat, dsat bound) {
	return bound{true, c.ofBasic(n)}, bound{n.has.all(dissatisfiable), c.ofBasic(n)}
}

func (c counter) Items(items ...[]byte) bound { return bound{true, c.perItem * len(items)} }

func (counter) Both(a, b bound) bound { return bound{a.possible && b.possible, a.most + b.most} }

func (counter) Either(a, b bound) bound {
	if !a.possible || b.possible && b.most > a.most {
		return b
	}
	return a
}

func (c counter) Threshold(k int, sats, dsats []bound) bound {
	var gains []int
	for i, sat := range sats {
		if sat.possible {
			gains = append(gains, sat.most-dsats[i].most)
		}
	}
	if len(gains) < k {
		return bound{}
	}
	slices.SortFunc(gains, func(a, b int) int { return cmp.Compare(b, a) })
	total := stacked(c, dsats)
	for _, gain := range gains[:k] {
		total.most += gain
	}
	return total
}
