package member

import (
	"slices"

	"github.com/tutti/tutti/ceremony"
)

// An expectation is a member who must be on the roster.
type expectation struct {
	_        struct{} `cbor:",toarray"`
	Name     string
	Identity ceremony.ID
}

// expectations leaves out this member, so that all can use one list.
func expectations(peers []Peer, self string) ([]expectation, error) {
	var others []expectation
	for _, peer := range peers {
		name := cleanName(peer.Name)
		if err := checkName("expected member's name", name); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(others, func(e expectation) bool { return sameName(e.Name, name) }) {
			return nil, failf(BadInput, "%s is expected twice", name)
		}
		if !sameName(name, self) {
			others = append(others, expectation{Name: name, Identity: peer.Identity})
		}
	}
	if len(peers) > 0 && len(others) == 0 {
		return nil, failf(BadInput, "the expected members must include the others, not only %s", self)
	}
	return others, nil
}

func checkExpectedCount(others []expectation, seats int) error {
	if len(others) > 0 && len(others) != seats-1 {
		return failf(BadInput, "the group has %d other members, but %d are expected; list them all", seats-1, len(others))
	}
	return nil
}

func matches(expected Peer, name string, identity ceremony.ID) bool {
	return sameName(expected.Name, name) && (expected.Identity == ceremony.ID{} || expected.Identity == identity)
}

func (e expectation) matches(s seat) bool {
	return matches(Peer{e.Name, e.Identity}, s.Name, s.Identity)
}

func anyMatches(expected []expectation, s seat) bool {
	return slices.ContainsFunc(expected, func(e expectation) bool { return e.matches(s) })
}
