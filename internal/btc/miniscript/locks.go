package miniscript

import (
	"cmp"
	"errors"
	"slices"

	"github.com/btcsuite/btcd/txscript/v2"
	"github.com/btcsuite/btcd/wire/v2"
)

// BIP-68 reads the low 16 bits of a relative lock, and a flag for its unit.
const maxDelay, delayInSeconds = wire.SequenceLockTimeMask, wire.SequenceLockTimeIsSeconds

// Locks are the least sequence of an input, and the least lock time of its transaction. Zero means no such lock.
type Locks struct{ Older, After uint32 }

// A LockCheck says why a transaction does not meet some locks.
type LockCheck func(Locks) error

func (n *node) lock() Locks {
	switch n.fragment {
	case older:
		return Locks{Older: n.number}
	case after:
		return Locks{After: n.number}
	default:
		return Locks{}
	}
}

func (n *node) isLock() bool { return n.lock() != Locks{} }

// lockKinds has a bit for each kind of lock in an expression.
type lockKinds uint8

const (
	olderBlocks lockKinds = 1 << iota
	afterBlocks
	olderSeconds
	afterSeconds
	// mixed means that some way needs a lock in both units.
	mixed
)

// otherUnit returns the kinds that cannot be met together with these.
func (k lockKinds) otherUnit() lockKinds {
	return k&(olderBlocks|afterBlocks)<<2 | k&(olderSeconds|afterSeconds)>>2
}

func (n *node) lockKinds() (kinds lockKinds) {
	switch {
	case n.fragment == older && n.number&delayInSeconds != 0:
		return olderSeconds
	case n.fragment == older:
		return olderBlocks
	case n.fragment == after && n.number >= txscript.LockTimeThreshold:
		return afterSeconds
	case n.fragment == after:
		return afterBlocks
	}
	for i, sub := range n.subs {
		if together := n.needed() > 1 && (n.fragment != andOr || i == 1); together && sub.locks&kinds.otherUnit() != 0 {
			kinds |= mixed
		}
		kinds |= sub.locks
	}
	return kinds
}

var errDeadBranch = errors.New("the key is in a part of the script that can never be satisfied")

// Obstacles has an entry for each of [Script.Keys]: nil if its signature can help
// to spend under the locks that are met, and otherwise the reason why it cannot.
func (s *Script) Obstacles(check LockCheck) []error {
	w := obstacleWalk{check: check, obstacles: make([]error, len(s.keys))}
	_ = w.visit(s.root) // each key has the reason that concerns it
	return w.obstacles
}

type obstacleWalk struct {
	check     LockCheck
	obstacles []error
	// open lists the keys that have no obstacle so far.
	open []int
}

// visit returns what keeps a node from being satisfied.
func (w *obstacleWalk) visit(n *node) error {
	for place := n.firstKey; place < n.endKey; place++ {
		w.open = append(w.open, place)
	}
	switch {
	case n.fragment == never:
		return errDeadBranch
	case n.isLock():
		return w.check(n.lock())
	case n.fragment != andOr:
		return w.some(n.needed(), n.subs)
	}
	first := w.some(2, n.subs[:2])
	if w.visit(n.subs[2]) == nil {
		return nil
	}
	return first
}

func (w *obstacleWalk) some(needed int, subs []*node) (obstacle error) {
	before := len(w.open)
	for _, sub := range subs {
		err := w.visit(sub)
		if err == nil {
			needed--
		} else if obstacle == nil || errors.Is(obstacle, errDeadBranch) {
			obstacle = err
		}
	}
	if needed <= 0 {
		return nil
	}
	for _, place := range w.open[before:] {
		w.obstacles[place] = obstacle
	}
	w.open = w.open[:before]
	return obstacle
}

// Least returns the fewest signatures and the lowest locks of any way. They need not be of the same one.
func (s *Script) Least() (signatures int, locks Locks) {
	sum, highest := func(a, b int64) int64 { return a + b }, func(a, b int64) int64 { return max(a, b) }
	signatures = int(s.root.least(sum, func(n *node) uint32 { return min(uint32(n.keyCount()), cmp.Or(n.number, 1)) }))
	locks.Older = uint32(s.root.least(highest, func(n *node) uint32 { return n.lock().Older }))
	locks.After = uint32(s.root.least(highest, func(n *node) uint32 { return n.lock().After }))
	return signatures, locks
}

func (n *node) least(join func(a, b int64) int64, weigh func(*node) uint32) int64 {
	const impossible = 1 << 40
	weights := make([]int64, len(n.subs))
	for i, sub := range n.subs {
		weights[i] = sub.least(join, weigh)
	}
	switch n.fragment {
	case never:
		return impossible
	case andOr:
		return min(join(weights[0], weights[1]), weights[2])
	default:
		slices.Sort(weights)
		total := int64(weigh(n))
		for _, weight := range weights[:n.needed()] {
			total = join(total, weight)
		}
		return total
	}
}
