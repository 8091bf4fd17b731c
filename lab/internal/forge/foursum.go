package forge

// fourSum picks one number from each list so that they add up to exactly target,
// by Wagner's algorithm. modulus is a power of two near the size of a list.
//
// Of all pairs from the first two lists it keeps those whose sum has a given
// remainder, about a list's worth; likewise for the last two, with the remainder
// that complements it. The low bits are then right by construction, and the two
// short lists need only collide on the rest. One remainder succeeds about one
// time in six, so it goes on through the others; having tried all, it has missed
// no solution.
func fourSum(lists [4][]int64, target, modulus int64) (picks [4]int, found bool) {
	left, right := newPairing(lists[0], lists[1], modulus), newPairing(lists[2], lists[3], modulus)
	leftBySum := make(map[int64]pair, modulus)
	for remainder := range modulus {
		clear(leftBySum)
		for _, p := range left.withRemainder(remainder) {
			leftBySum[p.sum] = p
		}
		for _, q := range right.withRemainder(target - remainder) {
			if p, ok := leftBySum[target-q.sum]; ok {
				return [4]int{p.first, p.second, q.first, q.second}, true
			}
		}
	}
	return picks, false
}

// A pair is an index into each of two lists, and the sum of those entries.
type pair struct {
	first, second int
	sum           int64
}

// A pairing finds pairs by the remainder of their sum, without trying them all.
type pairing struct {
	first, second []int64
	mask          int64
	// byRemainder lists the indices of second.
	byRemainder [][]int
}

func newPairing(first, second []int64, modulus int64) *pairing {
	p := &pairing{first, second, modulus - 1, make([][]int, modulus)}
	for j, number := range second {
		p.byRemainder[number&p.mask] = append(p.byRemainder[number&p.mask], j)
	}
	return p
}

func (p *pairing) withRemainder(remainder int64) []pair {
	pairs := make([]pair, 0, len(p.first))
	for i, number := range p.first {
		for _, j := range p.byRemainder[(remainder-number)&p.mask] {
			pairs = append(pairs, pair{i, j, number + p.second[j]})
		}
	}
	return pairs
}
