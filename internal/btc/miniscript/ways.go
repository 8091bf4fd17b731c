package miniscript

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// maxLocks bounds the work of listing ways, whose number can be the square of it.
const maxLocks = 32

// A Way stands for all the satisfactions of a script that need the same locks.
type Way struct {
	Locks
	// Witness is as long as the longest of them.
	Witness [][]byte
}

// Ways lists those of a decoded script by their locks, so one that has none is first.
func (s *Script) Ways() (ways []Way, err error) {
	if locks := s.root.count((*node).isLock); locks > maxLocks {
		return nil, fmt.Errorf("the script has %d locks, and its ways are listed only up to %d", locks, maxLocks)
	}
	sat, _ := solve(planner{s.pretend(func(Locks) error { return nil })}, s.root)
	for locks, w := range sat {
		ways = append(ways, Way{locks, w.appendTo(nil)})
	}
	slices.SortFunc(ways, func(a, b Way) int { return cmp.Or(cmp.Compare(a.Older, b.Older), cmp.Compare(a.After, b.After)) })
	return ways, nil
}

// plans has the longest witness for each pair of locks.
type plans map[Locks]*witness

func (p plans) keep(locks Locks, w *witness) plans {
	if w != nil && (p[locks] == nil || w.size > p[locks].size) {
		p[locks] = w
	}
	return p
}

// A planner is the solver for plans.
type planner struct{ pretending satisfier }

func (p planner) Basic(n *node) (sat, dsat plans) {
	satisfied, dissatisfied := p.pretending.Basic(n)
	return plans{}.keep(n.lock(), satisfied), plans{}.keep(Locks{}, dissatisfied)
}

func (p planner) Items(items ...[]byte) plans { return plans{{}: p.pretending.Items(items...)} }

func (p planner) Both(below, above plans) plans {
	joined := plans{}
	for a, low := range below {
		for b, high := range above {
			joined.keep(Locks{max(a.Older, b.Older), max(a.After, b.After)}, p.pretending.Both(low, high))
		}
	}
	return joined
}

func (planner) Either(a, b plans) plans {
	joined := plans{}
	maps.Copy(joined, a)
	for locks, w := range b {
		joined.keep(locks, w)
	}
	return joined
}

// Threshold tries every number of the few arguments that have locks, and fills up with
// the longest of the others. The order of the items is lost, and does not matter.
func (p planner) Threshold(k int, sats, dsats []plans) (all plans) {
	withLocks := []plans{p.Items()} // by how many are satisfied
	var free []int
	for i, sat := range sats {
		if len(sat) == 1 && sat[Locks{}] != nil {
			free = append(free, i)
			continue
		}
		if len(sat) > 0 {
			withLocks = append(withLocks, nil)
		}
		for count := len(withLocks) - 1; count >= 0; count-- {
			if withLocks[count] = p.Both(dsats[i], withLocks[count]); count > 0 {
				withLocks[count] = p.Either(withLocks[count], p.Both(sat, withLocks[count-1]))
			}
		}
	}
	gain := func(i int) int { return sats[i][Locks{}].size - dsats[i][Locks{}].size }
	slices.SortStableFunc(free, func(i, j int) int { return cmp.Compare(gain(j), gain(i)) })
	for count, locked := range withLocks {
		if count > k || k-count > len(free) {
			continue
		}
		parts := make([]plans, len(free))
		for rank, i := range free {
			if parts[rank] = dsats[i]; rank < k-count {
				parts[rank] = sats[i]
			}
		}
		all = p.Either(all, p.Both(locked, stacked(p, parts)))
	}
	return all
}
