package roster

import (
	"slices"

	"github.com/tutti/tutti/ceremony"
	"github.com/tutti/tutti/internal/base/fault"
)

// A Peer is a member as the others know it. One who is only expected may have no identity yet.
type Peer struct {
	_        struct{} `cbor:",toarray"`
	Name     string
	Identity ceremony.ID
}

// NamesAt picks names by their places.
func NamesAt(members []Peer, places []int) (names []string) {
	for _, i := range places {
		names = append(names, members[i].Name)
	}
	return names
}

// Others cleans a list of expected members. It leaves out this one, so that all can use one list.
func Others(peers []Peer, self string) ([]Peer, error) {
	var others []Peer
	for _, peer := range peers {
		name := CleanName(peer.Name)
		if err := CheckName("expected member's name", name); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(others, func(e Peer) bool { return SameName(e.Name, name) }) {
			return nil, fault.BadInput.Errorf("%s is expected twice", name)
		}
		if !SameName(name, self) {
			others = append(others, Peer{Name: name, Identity: peer.Identity})
		}
	}
	if len(peers) > 0 && len(others) == 0 {
		return nil, fault.BadInput.Errorf("the expected members must include the others, not only %s", self)
	}
	return others, nil
}

// CheckExpectedCount takes what [Others] returned.
func CheckExpectedCount(others []Peer, seats int) error {
	if len(others) > 0 && len(others) != seats-1 {
		return fault.BadInput.Errorf("the group has %d other members, but %d are expected; list them all", seats-1, len(others))
	}
	return nil
}

// Matches reports whether a seat is for this expected member.
func (p Peer) Matches(s Seat) bool {
	return SameName(p.Name, s.Name) && (p.Identity == ceremony.ID{} || p.Identity == s.Identity)
}

// AnyMatches reports whether a seat is for any of them.
func AnyMatches(expected []Peer, s Seat) bool {
	return slices.ContainsFunc(expected, func(p Peer) bool { return p.Matches(s) })
}
