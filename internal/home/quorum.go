package home

import (
	"cmp"
	"slices"
)

// maxSearchSteps bounds the search for signers who get along.
const maxSearchSteps = 100_000

// Strikes counts, by member, the attempts that have stalled or failed on it.
type Strikes map[int]int

// Add gives each of the members one.
func (s Strikes) Add(members []int) {
	for _, member := range members {
		s[member]++
	}
}

// A Preference is how a leader ranks those who are willing to sign with it. Each field may be nil.
type Preference struct {
	// Needed members go first.
	Needed func(member int) bool
	// Then come those with the fewest strikes, and among them the slow ones last.
	Strikes Strikes
	Slow    map[int]bool
	// Clash keeps two members apart.
	Clash func(a, b int) bool
}

func (p Preference) rank(member int) int {
	switch {
	case p.Needed != nil && p.Needed(member):
		return -1
	case p.Slow[member]:
		return 2*p.Strikes[member] + 1
	}
	return 2 * p.Strikes[member]
}

// Choose returns a quorum of this member and the best candidates, of equals the
// earliest. If it finds none, it reports whether there is certainly none.
func (s *Signer) Choose(candidates []int, p Preference) (signers []int, hopeless bool) {
	steps := 0
	var search func(chosen, rest []int) []int
	search = func(chosen, rest []int) []int {
		last := chosen[len(chosen)-1]
		rest = slices.DeleteFunc(slices.Clone(rest), func(member int) bool { return member == last || p.Clash != nil && p.Clash(last, member) })
		needed := s.Threshold - len(chosen)
		if needed == 0 {
			return chosen
		}
		for ; len(rest) >= needed && steps < maxSearchSteps; rest = rest[1:] {
			steps++
			if found := search(append(chosen, rest[0]), rest[1:]); found != nil {
				return found
			}
		}
		return nil
	}
	ranked := slices.SortedStableFunc(slices.Values(candidates), func(a, b int) int { return cmp.Compare(p.rank(a), p.rank(b)) })
	signers = search([]int{s.Place}, ranked)
	slices.Sort(signers)
	return signers, signers == nil && steps < maxSearchSteps
}

// IsQuorum reports whether these are just enough members, in ascending order.
func (s *Signer) IsQuorum(signers []int) bool {
	ascending := slices.IsSorted(signers) && len(slices.Compact(slices.Clone(signers))) == len(signers)
	return len(signers) == s.Threshold && ascending && signers[0] >= 0 && signers[len(signers)-1] < len(s.Members)
}

// Everyone lists the places of all members.
func (s *Signer) Everyone() (members []int) {
	for member := range s.Members {
		members = append(members, member)
	}
	return members
}
